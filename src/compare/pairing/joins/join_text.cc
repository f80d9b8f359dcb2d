#include "compare/pairing/joins/join_text.h"

#include <fmt/ranges.h>

#include <charconv>

#include "core/fail.h"

namespace tolera::pairing {
namespace {

constexpr std::pair<Join::Kind, std::string_view> kJoinOpenings[] = {
    {Join::Kind::kConcat, "concat("}, {Join::Kind::kStack, "stack("}, {Join::Kind::kCopies, "copies("}};
constexpr int kMostJoinDepth = 8;

std::string expression_of(const Join& join) {
  std::string text;
  if (join.kind == Join::Kind::kTensor) {
    for (const char c : join.tensor->name) text.append(c == '\'' ? 2 : 1, c);
    return "'" + text + "'";
  }
  std::vector<std::string> items;
  if (join.kind == Join::Kind::kConcat) items.push_back(fmt::to_string(join.axis));
  for (const JoinPtr& part : join.parts) items.push_back(expression_of(*part));
  for (const auto& [kind, opening] : kJoinOpenings) {
    if (kind == join.kind) text = opening;
  }
  return fmt::format("{}{})", text, fmt::join(items, ", "));
}

class JoinParser {
 public:
  JoinParser(std::string_view text, const std::function<JoinPtr(const std::string&)>& leaf_named)
      : rest_(text), leaf_named_(leaf_named) {}

  JoinPtr run() {
    JoinPtr join = call(0);
    if (join && !rest_.empty()) refuse("the end");
    return join;
  }

 private:
  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    constexpr size_t kShownBytes = 24;
    fail(ErrorKind::kValue, "a join has '{}' where {} should be", rest_.substr(0, kShownBytes), wanted);
  }

  JoinPtr call(int depth) {
    if (depth == kMostJoinDepth) fail(ErrorKind::kValue, "a join may be nested {} deep", kMostJoinDepth);
    for (const auto& [kind, opening] : kJoinOpenings) {
      if (!accept(opening)) continue;
      const int axis = kind == Join::Kind::kConcat ? leading_axis() : 0;
      std::vector<JoinPtr> parts{item(depth)};
      while (accept(",")) parts.push_back(item(depth));
      if (!accept(")")) refuse("',' or ')'");
      if (JoinPtr join = Join::of(kind, axis, std::move(parts))) return join;
      fail(ErrorKind::kValue, "the parts of {}) do not fit together", opening);
    }
    return nullptr;
  }

  int leading_axis() {
    accept("");
    int axis = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), axis);
    if (error != std::errc() || axis < 0) refuse("an axis");
    rest_.remove_prefix(end - rest_.data());
    if (!accept(",")) refuse("','");
    return axis;
  }

  JoinPtr item(int depth) {
    if (JoinPtr inner = call(depth + 1)) return inner;
    if (!accept("'")) refuse("a name in single quotes");
    std::string name;
    while (true) {
      const size_t quote = rest_.find('\'');
      if (quote == rest_.npos) refuse("a name in single quotes");
      name += rest_.substr(0, quote);
      rest_.remove_prefix(quote + 1);
      if (!rest_.starts_with('\'')) return leaf_named_(name);
      name += '\'';
      rest_.remove_prefix(1);
    }
  }

  std::string_view rest_;
  const std::function<JoinPtr(const std::string&)>& leaf_named_;
};

}  // namespace

std::string steps_of(const Join& join) {
  if (join.kind == Join::Kind::kTensor || join.kind == Join::Kind::kCopies) return "";
  std::string inner = steps_of(*join.parts.front());
  if (!inner.empty()) inner += '.';
  return inner + (join.kind == Join::Kind::kStack ? "stack()" : fmt::format("concat({})", join.axis));
}

const TensorSource& first_part_of(const Join& join) {
  return join.kind == Join::Kind::kTensor ? *join.tensor : first_part_of(*join.parts.front());
}

std::string cell_of_join(const Join& join) {
  return join.kind == Join::Kind::kTensor ? join.tensor->name : expression_of(join);
}

JoinPtr parse_join(std::string_view text, const std::function<JoinPtr(const std::string&)>& leaf_named) {
  return JoinParser(text, leaf_named).run();
}

}  // namespace tolera::pairing
