#include "cli/values.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/fail.h"

namespace tolera::cli {
namespace {

template <class T>
std::optional<T> number_in(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string_view trimmed(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

}  // namespace

double parse_tolerance(std::string_view option, std::string_view text) {
  const auto value = number_in<double>(text.substr(text.starts_with('+') ? 1 : 0));
  if (!value || !(*value >= 0)) {
    fail(ErrorKind::kValue, "{} takes a number that is not negative and that f64 can hold, such as 1e-3, not '{}'",
         option, text);
  }
  return *value;
}

uint64_t parse_count(std::string_view option, std::string_view text, uint64_t least, uint64_t most) {
  const auto value = number_in<uint64_t>(text);
  if (!value || *value < least || *value > most) {
    fail(ErrorKind::kValue, "{} takes a whole number from {}{}, not '{}'", option, least,
         most == UINT64_MAX ? " up" : fmt::format(" to {}", most), text);
  }
  return *value;
}

Dims parse_shape(std::string_view text) {
  Dims shape;
  for (std::string_view rest = trimmed(text, " ()[]"); !rest.empty();) {
    const size_t end = std::min(rest.find_first_of(",x"), rest.size());
    const auto size = number_in<int64_t>(trimmed(rest.substr(0, end), " "));
    if (!size || *size < 0) fail(ErrorKind::kValue, "--shape takes sizes such as 3,4, not '{}'", text);
    shape.push_back(*size);
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  if (shape.size() > kMaxRank) fail(ErrorKind::kValue, "--shape has {} axes; the limit is {}", shape.size(), kMaxRank);
  return shape;
}

double parse_percent(std::string_view option, std::string_view text) {
  const auto value = text.ends_with('%') ? number_in<double>(text.substr(0, text.size() - 1)) : std::nullopt;
  if (value >= 0.0 && value <= 100.0) return *value;
  fail(ErrorKind::kValue, "{} takes a share from 0% to 100%, such as 99%, not '{}'", option, text);
}

void parse_max_mismatch(std::string_view text, CompareOptions& options) {
  if (text.ends_with('%')) {
    options.max_mismatch_percent = number_in<double>(text.substr(0, text.size() - 1));
    if (options.max_mismatch_percent >= 0.0 && options.max_mismatch_percent <= 100.0) return;
  } else {
    options.max_mismatch = number_in<int64_t>(text);
    if (options.max_mismatch >= 0) return;
  }
  fail(ErrorKind::kValue, "--max-mismatch takes a count such as 10 or a share from 0% to 100%, not '{}'", text);
}

}  // namespace tolera::cli
