// The one test of "this explains the error", for every guess that can be undone.
#pragma once

#include <optional>
#include <vector>

#include "compare/diagnosis/resolution.h"

namespace tolera::diagnosis {

// What undoing a guess does to one finite element. Errors are long double, whose squares cannot overflow.
struct Residual {
  double value;        // that the guess has to account for
  long double before;  // its error without the guess
  long double after;   // and with it
};

// How freely a guess was chosen. Each degree of freedom makes a coincidence likelier.
struct DegreesOfFreedom {
  int fitted_numbers = 0;
  double rival_guesses = 1;     // of its kind, among which it was picked
  bool moves_values = false;    // it finds each value elsewhere, and does not compute it
  double bits_per_element = 0;  // of choice, where the guess grows with the tensor
};

// "Nearly all": what is left of the squared error is under a tenth, so a cause must be three times the noise.
inline constexpr double kMostShareLeft = 0.1;
// An error that is all rounding goes under any guess once rounding is set aside, so the plain error must be halved too.
inline constexpr double kMostShareLeftWithRounding = 0.5;
// Noise that the dtypes do not account for must be a twentieth of the fault, or it may be the mark of another cause.
inline constexpr double kMostShareOfUnknownNoise = 1.0 / 400;
// One fit takes the place of a simpler one only if it leaves less of the error than sampling could account for.
inline constexpr double kClearlyLess = 0.9;
// Of a squared error, what sums of doubles lose.
inline constexpr double kShareLostInSums = 1e-14;

// Noise must be less likely than 1 in 2^14 to fit a guess as well. The estimates of that chance err on the high side.
inline constexpr double kLeastBitsOfEvidence = 14;

// The share of the squared error that is left; with `rounding`, of the error beyond half a step and an encoding's
// noise.
double share_left(const std::vector<Residual>& elements, const std::optional<Resolution>& rounding = std::nullopt);

// Whether nearly all of the error goes, rounding aside.
bool clears_the_error(const std::vector<Residual>& elements, const Resolution& dtypes);

// Whether nearly all of the error goes, and the values of the sample vary enough for that to be no accident.
bool explains(const std::vector<Residual>& elements, const Pairs& sample, const Resolution& dtypes,
              const DegreesOfFreedom& freedom);

// No right result is further off than this, as a rel_l2.
inline constexpr double kMostNoise = 0.02;

// Whether what a guess leaves, given as a rel_l2 and as a share of the squared error, can be put down to noise.
bool is_only_noise(double left, double share_left, const Failure& failure);

// If a guess leaves only noise in these pairs, or a rounding that their values show (see levels.h), a tolerance that it
// stays within all over the tensor.
std::optional<Criterion> tolerance_for_noise(const Pairs& undone, double share_left, const Failure& failure);

}  // namespace tolera::diagnosis
