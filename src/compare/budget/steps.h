// How far apart the levels of an encoding lie, as it follows from the true values of a group.
#pragma once

#include "core/encoding.h"

namespace tolera {

// Of an error that is spread evenly over a step.
constexpr double variance_of_step(double step) { return step * step / 12; }

// The step at a value t is the largest of per_span x the group's span, per_value x |t|, and least.
struct Steps {
  explicit Steps(const Encoding& encoding);

  Groups groups;
  bool has_offset = false;  // the span is the range of the values, and else twice the largest magnitude
  bool is_even = false;     // the levels are evenly spaced over the span
  double per_span = 0;
  double per_value = 0;
  double least = 0;
  double least_by_writer = 0;  // writers keep a scale away from zero
  double relative_noise = 0;   // such as that of a scale that was rounded after the codes were chosen
  double clipping = 0;         // the share of the largest value that the choice of the scale may cut off

  // The largest magnitude that a group can hold is itself rounded. Its step is `of_peak`, plus `of_peak_per_global`
  // times the tensor's largest magnitude.
  double of_peak = 0;
  double of_peak_per_global = 0;
  // If this is not 0, that second part is at most this share of the group's own or of a usual group's peak.
  double most_share_of_peak = 0;
};

}  // namespace tolera
