// The one test of "this explains the error", for every guess that can be undone.
#pragma once

#include <optional>
#include <vector>

#include "compare/diagnosis/grain.h"

namespace tolera::diagnosis {

// What undoing a guess does to one finite element. Errors are long double, whose squares cannot overflow.
struct Undoing {
  double value;        // that the guess has to account for
  long double before;  // its error without the guess
  long double after;   // and with it
};

// How much liberty a guess took. Each liberty makes a coincidence likelier.
struct Liberties {
  int fitted_numbers = 0;
  double rival_guesses = 1;   // of its kind, among which it was picked
  bool moves_values = false;  // it finds each value elsewhere, and does not compute it
};

// "Nearly all": what is left of the squared error is under a tenth, so a cause must be three times the noise.
inline constexpr double kMostShareLeft = 0.1;

// Noise must be less likely than 1 in 2^14 to fit a guess as well. The estimates of that chance err on the high side.
inline constexpr double kLeastBitsOfEvidence = 14;

// The share of the squared error that is left; with `rounding`, of the error beyond half a step.
double share_left(const std::vector<Undoing>& elements, const std::optional<Grain>& rounding = std::nullopt);

// Whether nearly all of the error goes, rounding aside.
bool clears_the_error(const std::vector<Undoing>& elements, const Grain& dtypes);

// Whether nearly all of the error goes, and the values of the sample vary enough for that to be no accident.
bool explains(const std::vector<Undoing>& elements, const Pairs& sample, const Grain& dtypes, const Liberties& taken);

}  // namespace tolera::diagnosis
