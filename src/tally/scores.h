// What a pass finds when it holds each error against the expected one. A score is their ratio. Scores of parts merge.
#pragma once

#include <cstdint>

namespace tolera::tally {

// The part of a tensor that is furthest over its limit, or nearest to it.
struct WorstPart {
  static constexpr int64_t kBlock = -1;

  double score = 0;  // the root mean square
  double limit = 1;
  int64_t position = 0;   // of its first element
  int64_t axis = kBlock;  // along which it is a line

  void merge(const WorstPart& other) {
    const double own = score * other.limit, rival = other.score * limit;
    if (rival > own || (rival == own && other.position < position)) *this = other;
  }
};

struct Scores {
  int64_t count = 0;
  double squares = 0;
  WorstPart block;
  WorstPart element;
  WorstPart unrelated;  // the first row that has nothing in common with its truth
  int64_t unrelated_rows = 0;
  // Of the values that share a scale: how far their factor is from 1, and their mean error in steps.
  WorstPart group_scale;
  WorstPart group_offset;
  int64_t moved = 0;  // values that are further off than rounding to nearest leaves them
  // A tile whose truth is all zero has no noise of its own, so its errors are held against the least of another tile.
  WorstPart beside_zeros;  // the score is the error
  WorstPart finest_tile;   // the score is 1, and the limit its noise

  // Sums of the terms that tell how far errors follow the truth. `full_bias` is their sum if all do, and
  // `bias_variance` is that of the sum if none does.
  double bias = 0;
  double reference_bias = 0;
  double full_bias = 0;
  double bias_variance = 0;

  // Over the longest lines, each of which counts once however many tiles it crosses.
  double lines = 0;
  double log_scores_of_lines = 0;

  // Sums of squares, in the units of the data.
  long double truth = 0;
  long double rounding = 0;
  long double variance = 0;
  long double reference_error = 0;

  int64_t ignored_reference = 0;  // positions at which the reference was not believed

  // For the usual tolerance: each tile's count over the root mean square of its data, and what it must not excuse.
  long double inverse_sizes = 0;
  WorstPart wrong_line;
  WorstPart lost_value;  // the score is its error

  // These call `visit` once for each figure, with that member of each of `all`.
  template <class Visit, class... All>
  static void for_each_sum(const Visit& visit, All&... all) {
    const auto each = [&](auto... members) {
      const auto one = [&](auto member) { visit(all.*member...); };
      (one(members), ...);
    };
    each(&Scores::count, &Scores::squares, &Scores::unrelated_rows, &Scores::bias, &Scores::reference_bias,
         &Scores::full_bias, &Scores::bias_variance, &Scores::lines, &Scores::log_scores_of_lines, &Scores::truth,
         &Scores::rounding, &Scores::variance, &Scores::reference_error, &Scores::ignored_reference,
         &Scores::inverse_sizes, &Scores::moved);
  }
  template <class Visit, class... All>
  static void for_each_part(const Visit& visit, All&... all) {
    for (const auto member :
         {&Scores::block, &Scores::element, &Scores::unrelated, &Scores::beside_zeros, &Scores::finest_tile,
          &Scores::wrong_line, &Scores::lost_value, &Scores::group_scale, &Scores::group_offset}) {
      visit(all.*member...);
    }
  }

  void merge(const Scores& other) {
    for_each_sum([](auto& sum, auto more) { sum += more; }, *this, other);
    for_each_part([](WorstPart& part, const WorstPart& rival) { part.merge(rival); }, *this, other);
  }
};

}  // namespace tolera::tally
