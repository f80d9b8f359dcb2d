// Holds decoded values against the noise that their encoding allows. That noise follows from the true values alone, so
// that a wrong scale cannot excuse itself. docs/encodings.md gives the formulas.
#pragma once

#include <vector>

#include "compare/verdict/encoding_rule.h"
#include "compare/views/rows.h"
#include "cpu/comparison/group_kernels.h"

namespace tolera {

// An error in units of the noise.
struct EncodingScore {
  double value = 0;
  double limit = 1;
  Stretch at;

  void raise_to(const EncodingScore& other) {
    if (other.value * limit > value * other.limit || at.size == 0) *this = other;
  }
};

struct EncodingNoise {
  double errors = 0;  // squared, over the whole tensor
  double noise = 0;
  double loudest = 0;  // the mean squared noise of the noisiest group
  EncodingScore row;
  EncodingScore group;  // for an encoding without scales, one element
  int64_t unrelated_rows = 0;
  Stretch first_unrelated;
  std::vector<Stretch> faults;
  bool lists_all_faults = true;

  void add_fault(const Stretch& fault);
  void merge(const EncodingNoise& later);
};

// The most that so many values may be off together.
double encoding_limit(const Encoding& encoding, int64_t elements, double slack);

// For one thread.
class EncodingMeter {
 public:
  EncodingMeter(const EncodingRule& rule, double slack);

  // A row, or a piece of one that is made of whole blocks.
  void add(const float* decoded, const float* truth, const Stretch& row);
  EncodingNoise take();

 private:
  // All squared.
  struct Group {
    double errors;
    double truth;
    double span;
    bool has_tied_ends;
    double noise = 0;
  };

  void add_floats(const float* decoded, const float* truth, const Stretch& row);
  void measure_groups(const float* decoded, const float* truth, int64_t count);
  Group group_of(double errors, double truth, double lowest, double highest) const;
  Group group_in_doubles(const float* decoded, const float* truth) const;
  void judge_groups(const float* decoded, const float* truth, const Stretch& row);
  bool may_be_given_up(const Group& group, const float* decoded) const;

  EncodingRule rule_;
  const Encoding& encoding_;
  double slack_;
  double group_limit_;
  // A group's squared noise, for each unit of its squared span, of its block's, and of its truth; and at the least.
  double per_span_, per_block_span_, per_truth_, least_noise_;
  std::vector<cpu::GroupSums> sums_;
  std::vector<Group> groups_;
  std::vector<int64_t> outliers_;
  EncodingNoise total_;
};

}  // namespace tolera
