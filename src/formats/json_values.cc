#include "formats/json_values.h"

#include <nlohmann/json.hpp>

#include "core/words.h"
#include "formats/limits.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

using Json = nlohmann::json;
using JsonKind = JsonValue::Kind;

class Events final : public Json::json_sax_t {
 public:
  Events(std::string_view what, const std::function<void(const JsonValue&)>& visit) : what_(what), visit_(visit) {}

  bool null() override { return emit({}); }
  bool boolean(bool value) override {
    return emit({.kind = value ? JsonKind::kTrue : JsonKind::kOther, .number = value});
  }
  bool number_integer(int64_t negative) override { return emit({.number = negative}); }
  bool number_float(double value, const std::string& /*text*/) override { return emit({.number = value}); }
  bool binary(Json::binary_t& /*value*/) override { return emit({}); }
  bool number_unsigned(uint64_t value) override {
    const auto count = static_cast<int64_t>(value);
    return value > INT64_MAX ? emit({.number = value})
                             : emit({.kind = JsonKind::kCount, .count = count, .number = count});
  }
  bool string(std::string& text) override {
    JsonValue value{.kind = JsonKind::kString, .text = text};
    if (is_among(text, "NaN Infinity -Infinity")) value.number = std::stod(text);
    return emit(value);
  }
  bool key(std::string& text) override {
    key_ = text;
    return true;
  }
  bool start_object(size_t /*size*/) override { return enter(JsonKind::kObject); }
  bool start_array(size_t /*size*/) override { return enter(JsonKind::kArray); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  // The library's own message quotes the input, which may be huge or binary.
  bool parse_error(size_t position, const std::string& /*token*/, const Json::exception& /*error*/) override {
    refuse("{} is not valid JSON at its byte {}, so it is damaged or truncated", what_, position);
  }

 private:
  bool emit(JsonValue value) {
    value.depth = depth_;
    value.key = key_;
    visit_(value);
    key_.clear();
    return true;
  }
  bool enter(JsonKind kind) {
    if (depth_ == kMaxNesting) refuse("{} is nested deeper than the limit of {} levels", what_, kMaxNesting);
    emit({.kind = kind});
    ++depth_;
    return true;
  }
  bool leave() {
    --depth_;
    return true;
  }

  std::string_view what_;
  const std::function<void(const JsonValue&)>& visit_;
  std::string key_;
  int depth_ = 0;
};

}  // namespace

void for_each_json_value(std::string_view json, std::string_view what,
                         const std::function<void(const JsonValue&)>& visit) {
  Events events(what, visit);
  Json::sax_parse(json, &events);
}

bool is_json(std::string_view text) { return Json::accept(text); }

}  // namespace tolera::formats
