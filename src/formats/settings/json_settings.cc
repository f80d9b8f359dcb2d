#include "formats/settings/json_settings.h"

#include "formats/json_values.h"
#include "formats/limits.h"
#include "formats/refuse.h"
#include "formats/settings/values.h"

namespace tolera::formats {
namespace {

// How transformers writes NaN and the infinities now: {"__float__": "Infinity"}.
constexpr std::string_view kFloatKey = "__float__";

class JsonFlattener {
 public:
  explicit JsonFlattener(SettingsFile::Kind kind) : file_{kind} {}

  void visit(const JsonValue& value) {
    if (list_depth_ > 0 && value.depth > list_depth_) return add_item(value);
    end_list();
    if (value.depth == 0 && value.kind != JsonValue::Kind::kObject) refuse("it is no JSON object");
    if (value.depth == 0) return;
    name_sizes_.resize(value.depth);
    name_.resize(name_sizes_.back());
    if (value.key != kFloatKey) name_.append(value.depth > 1 ? "." : "").append(value.key);
    if (name_.size() > kMaxSettingNameBytes)
      refuse("a name is longer than the limit of {} bytes", kMaxSettingNameBytes);
    name_sizes_.push_back(name_.size());

    if (value.kind == JsonValue::Kind::kArray) {
      list_depth_ = value.depth;
    } else if (value.number) {
      add(number_value(name_, *value.number), true);
    } else if (value.kind == JsonValue::Kind::kString) {
      add(text_value(name_, value.text), false);
    } else if (value.kind == JsonValue::Kind::kOther) {
      add({name_, OtherValue::Type::kNull, "null"}, true);
    }
  }

  SettingsFile finish() && {
    end_list();
    return std::move(file_);
  }

 private:
  // What lies deeper than the list's own items is digested with its keys, which may come in any order.
  void add_item(const JsonValue& value) {
    has_numbers_ |= value.number.has_value();
    const bool is_wrapped_number = value.key == kFloatKey && value.number && value.depth == list_depth_ + 2;
    if (is_wrapped_number) nested_.clear();
    if (is_wrapped_number || value.depth == list_depth_ + 1) {
      end_nested_item();
      if (value.number) return list_.add(*value.number);
      if (value.kind == JsonValue::Kind::kString) return list_.add(value.text);
      if (value.kind == JsonValue::Kind::kOther) return list_.add("null", 0);
    }
    nested_.resize(value.depth - list_depth_ - 1);
    uint64_t path = 0;
    if (!nested_.empty()) {
      Container& parent = nested_.back();
      path = combine_digests(parent.path, value.key.empty() ? parent.items++ : digest_of_text(value.key));
    }
    nested_digest_ +=
        combine_digests(path, value.number ? digest_of_number(value.number->value) : digest_of_text(value.text));
    nested_.push_back({path});
  }

  void end_nested_item() {
    if (!nested_.empty()) list_.add(R"("...")", nested_digest_);
    nested_.clear();
    nested_digest_ = 0;
  }

  void end_list() {
    if (std::exchange(list_depth_, 0) == 0) return;
    end_nested_item();
    add(std::exchange(list_, {}).finish(name_), std::exchange(has_numbers_, false));
  }

  void add(OtherValue value, bool counts_in_any_file) {
    if (std::ssize(file_.values) == kMaxValues) refuse("it holds more values than the limit of {}", kMaxValues);
    if (!counts_in_any_file && file_.kind != SettingsFile::Kind::kConfig) value.type = OtherValue::Type::kRemark;
    file_.values.push_back(std::move(value));
  }

  struct Container {
    uint64_t path = 0;
    uint64_t items = 0;
  };

  SettingsFile file_;
  std::string name_;
  std::vector<size_t> name_sizes_{0};  // by depth
  int list_depth_ = 0;                 // 0 outside a list
  ListValue list_;
  bool has_numbers_ = false;
  std::vector<Container> nested_;
  uint64_t nested_digest_ = 0;
};

}  // namespace

std::string with_quoted_infinities(std::string_view json) {
  std::string quoted;
  bool is_in_string = false;
  while (!json.empty()) {
    size_t length = is_in_string && json[0] == '\\' ? 2 : 1;
    if (json[0] == '"') is_in_string = !is_in_string;
    std::string_view mark;
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (!is_in_string && json.starts_with(word)) length = word.size(), mark = "\"";
    }
    quoted.append(mark).append(json.substr(0, length)).append(mark);
    json.remove_prefix(std::min(length, json.size()));
  }
  return quoted;
}

SettingsFile read_json_settings(std::string_view json, SettingsFile::Kind kind) {
  JsonFlattener flattener(kind);
  for_each_json_value(with_quoted_infinities(json), "it", [&](const JsonValue& value) { flattener.visit(value); });
  return std::move(flattener).finish();
}

}  // namespace tolera::formats
