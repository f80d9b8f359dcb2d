#include "compare/derive/quantised/json_tree.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "compare/derive/quantised/fault.h"
#include "compare/derive/quantised/limits.h"

namespace tolera::quantised {
namespace {

using JsonKind = JsonTree::Kind;

class TreeBuilder final : public nlohmann::json::json_sax_t {
 public:
  explicit TreeBuilder(std::string_view what) : what_(what), open_(1) {}

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add({JsonKind::kFlag, value ? 1.0 : 0.0}); }
  bool number_integer(int64_t value) override { return add({JsonKind::kNumber, static_cast<double>(value)}); }
  bool number_unsigned(uint64_t value) override { return add({JsonKind::kNumber, static_cast<double>(value)}); }
  bool number_float(double value, const std::string& /*text*/) override { return add({JsonKind::kNumber, value}); }
  bool binary(binary_t& /*value*/) override { return add({}); }
  bool string(std::string& text) override { return add({.kind = JsonKind::kText, .content = text}); }
  bool key(std::string& text) override {
    key_ = text;
    return true;
  }
  bool start_object(size_t /*size*/) override { return enter(JsonKind::kObject); }
  bool start_array(size_t /*size*/) override { return enter(JsonKind::kList); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool parse_error(size_t position, const std::string& /*token*/, const nlohmann::json::exception& /*error*/) override {
    broken("{} is not valid JSON at its byte {}", what_, position);
  }

  JsonTree finish() && { return std::move(open_.front().members.front()); }

 private:
  bool add(JsonTree tree) {
    if (++count_ > kMaxJsonValues) broken("{} holds more values than the limit of {}", what_, kMaxJsonValues);
    tree.key = std::exchange(key_, {});
    open_.back().members.push_back(std::move(tree));
    return true;
  }
  bool enter(JsonKind kind) {
    if (open_.size() > kMaxJsonDepth) broken("{} is nested deeper than the limit of {} levels", what_, kMaxJsonDepth);
    open_.push_back({.kind = kind, .key = std::exchange(key_, {})});
    return true;
  }
  bool leave() {
    JsonTree closed = std::move(open_.back());
    open_.pop_back();
    key_ = closed.key;
    return add(std::move(closed));
  }

  std::string_view what_;
  std::vector<JsonTree> open_;
  std::string key_;
  int64_t count_ = 0;
};

bool has_kind(const JsonTree& tree, JsonKind kind, std::string_view wanted) {
  if (!tree.is_null() && tree.kind != kind) broken("the quantisation setting '{}' is not {}", tree.key, wanted);
  return !tree.is_null();
}

bool is_whole_number(const JsonTree& tree) {
  return tree.kind == JsonKind::kNumber && tree.value == std::floor(tree.value) &&
         std::abs(tree.value) <= static_cast<double>(kMaxElements);
}

}  // namespace

const JsonTree& JsonTree::operator[](std::string_view name) const {
  static const JsonTree kAbsent;
  // Of a repeated key, Python takes the last.
  const auto found = std::ranges::find(members.rbegin(), members.rend(), name, &JsonTree::key);
  return found == members.rend() ? kAbsent : *found;
}

std::string JsonTree::text() const { return has_kind(*this, Kind::kText, "a string") ? content : ""; }

std::optional<bool> JsonTree::flag() const {
  return has_kind(*this, Kind::kFlag, "true or false") ? std::optional(value != 0) : std::nullopt;
}

std::optional<double> JsonTree::number() const {
  return has_kind(*this, Kind::kNumber, "a number") ? std::optional(value) : std::nullopt;
}

std::optional<int64_t> JsonTree::integer() const {
  if (is_null()) return std::nullopt;
  if (!is_whole_number(*this)) broken("the quantisation setting '{}' is not a whole number of at most 2^48", key);
  return static_cast<int64_t>(value);
}

std::optional<Dims> JsonTree::sizes() const {
  if (!has_kind(*this, Kind::kList, "a list of sizes")) return std::nullopt;
  Dims dims;
  for (const JsonTree& member : members) {
    if (!is_whole_number(member) || member.value < 1 || dims.size() == kMaxRank) {
      broken("the quantisation setting '{}' is not a list of sizes", key);
    }
    dims.push_back(static_cast<int64_t>(member.value));
  }
  return dims;
}

JsonTree parse_json_object(std::string_view json, std::string_view what) {
  TreeBuilder builder(what);
  nlohmann::json::sax_parse(json, &builder);
  JsonTree tree = std::move(builder).finish();
  if (!tree.is_object()) broken("{} is not a JSON object", what);
  return tree;
}

}  // namespace tolera::quantised
