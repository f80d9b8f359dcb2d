#include "formats/settings/values.h"

#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/dtypes.h"
#include "core/number.h"
#include "core/text.h"
#include "formats/limits.h"

namespace tolera::formats {
namespace {

constexpr size_t kLongestShownText = 80;
constexpr int64_t kLongestShownList = 16;

enum DigestTag : uint64_t { kWholeTag = 101, kHugeTag, kRealTag, kTextTag, kListTag };

uint64_t digest_of_real(double value) {
  const bool is_whole = std::abs(value) < 0x1p63 && value == std::trunc(value);
  if (is_whole) return combine_digests(kWholeTag, static_cast<int64_t>(value));
  return combine_digests(kRealTag, std::isnan(value) ? 0 : std::bit_cast<uint64_t>(value));
}

// As the report spells a tensor's elements.
std::string json_of_real(double value, DType dtype) {
  if (std::isnan(value)) return R"("nan")";
  if (std::isinf(value)) return value > 0 ? R"("inf")" : R"("-inf")";
  return real_dtype(dtype) == DType::kF64 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
}

std::string json_of_number(const Scalar& number) {
  if (number.dtype == DType::kBool) return to_double(number.value) != 0 ? "true" : "false";
  if (is_integral(number.dtype)) return to_string(number.value);
  const auto* parts = std::get_if<std::complex<double>>(&number.value);
  if (parts == nullptr) return json_of_real(to_double(number.value), number.dtype);
  return fmt::format(R"({{"real": {}, "imag": {}}})", json_of_real(parts->real(), number.dtype),
                     json_of_real(parts->imag(), number.dtype));
}

}  // namespace

uint64_t combine_digests(uint64_t first, uint64_t second) {
  const uint64_t both[] = {first, second};
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(both), sizeof both});
}

uint64_t digest_of_number(const Number& number) {
  if (const auto* value = std::get_if<int64_t>(&number)) return combine_digests(kWholeTag, *value);
  if (const auto* value = std::get_if<uint64_t>(&number)) {
    return combine_digests(*value > INT64_MAX ? kHugeTag : kWholeTag, *value);
  }
  if (const auto* value = std::get_if<std::complex<double>>(&number)) {
    return combine_digests(digest_of_real(value->real()), digest_of_real(value->imag()));
  }
  return digest_of_real(to_double(number));
}

uint64_t digest_of_text(std::string_view text) {
  return combine_digests(kTextTag, std::hash<std::string_view>()(text));
}

std::string json_of_text(std::string_view text) {
  const bool is_long = text.size() > kLongestShownText;
  const std::string shown =
      is_long ? fmt::format("{}... ({} bytes)", text.substr(0, kLongestShownText / 2), text.size()) : std::string(text);
  return nlohmann::json(shown).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

OtherValue number_value(std::string name, const Scalar& number) {
  return {
      std::move(name), OtherValue::Type::kSetting, json_of_number(number), digest_of_number(number.value), {number}};
}

OtherValue text_value(std::string name, std::string_view text) {
  return {std::move(name), OtherValue::Type::kSetting, json_of_text(text), digest_of_text(text)};
}

bool ListValue::is_shown() const { return size_ < kLongestShownList; }

void ListValue::add(const Scalar& number) {
  if (size_ < kMaxRoundedList) numbers_.push_back(number);
  add(is_shown() ? json_of_number(number) : "", digest_of_number(number.value));
}

void ListValue::add(std::string_view text) { add(is_shown() ? json_of_text(text) : "", digest_of_text(text)); }

void ListValue::add(std::string_view json, uint64_t digest) {
  if (is_shown()) json_.append(size_ > 0 ? ", " : "").append(json);
  digest_ = combine_digests(digest_, digest);
  ++size_;
}

OtherValue ListValue::finish(std::string name) && {
  std::string json = size_ > kLongestShownList ? fmt::format(R"("a list of {} items")", size_) : "[" + json_ + "]";
  if (std::ssize(numbers_) != size_) numbers_ = std::vector<Scalar>();
  return {std::move(name), OtherValue::Type::kSetting, std::move(json), combine_digests(kListTag, digest_),
          std::move(numbers_)};
}

}  // namespace tolera::formats
