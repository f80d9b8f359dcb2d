// The words and figures that the terminal and the page share. Everything returned is printable.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tolera/report.h"

namespace tolera::render {

// "12,345"
std::string count_text(int64_t count);
// "1 tensor", "2 tensors"
std::string count_text(int64_t count, std::string_view noun);
// Three digits, or all of an integer's; "-" for none.
std::string figure_text(const std::optional<Number>& figure);
std::string figure_text(const std::optional<Maximum>& figure);
// The fewest digits that single out a value of `dtype`.
std::string value_text(const Number& value, DType dtype);
std::string name_text(std::string_view name);
// "a, b, c and 5 more"
std::string some_of(const std::vector<std::string>& names);

// Both sides exist and have one shape, so that there are figures.
bool was_compared(const TensorReport& tensor);

// "f32", or "bf16 vs f32" where the sides differ.
std::string dtype_text(const TensorReport& tensor);
std::string shape_text(const TensorReport& tensor);
// "2,313 (0.9%)", or why nothing was compared.
std::string mismatch_text(const TensorReport& tensor);
// "rtol 0.001, atol 1e-05"
std::string criterion_text(const TensorReport& tensor);
std::string passed_over_text(const std::vector<std::string>& files);

// The criterion of all compared tensors, if they have the same.
std::optional<std::string> shared_criterion(const Report& report);
// What follows PASS or FAIL.
std::string verdict_text(const Report& report);

struct Remark {
  std::string label;
  std::string text;
};
inline bool is_scored(const TensorReport& tensor) { return tensor.noise && tensor.noise->is_scored; }

}  // namespace tolera::render
