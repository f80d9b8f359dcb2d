#include "compare/pairing/rules/conventions.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "compare/match/arrangements.h"
#include "compare/match/sampling.h"
#include "core/layout.h"
#include "core/words.h"

namespace tolera::pairing {
namespace {

// llama.cpp rotates neighbouring features of these, where transformers pairs the two halves of a head.
constexpr std::string_view kInterleavingArchitectures =
    "llama llama-embed deci baichuan internlm2 minicpm xverse olmo arctic deepseek granite granitemoe granitehybrid "
    "chameleon smollm3 arcee mistral3 bailingmoe llada";
// A tensor of one of these modules may hold Q, K and V head by head. In Megatron's, or in these types, it must.
constexpr std::string_view kPerHeadModules[] = {"query_key_value", "wqkv", "linear_qkv"};
constexpr std::string_view kAlwaysPerHead = "linear_qkv";
constexpr std::string_view kPerHeadTypes = "gpt_neox gptneox bloom falcon persimmon internlm2";
// Gate and up alternate.
constexpr std::string_view kAlternatingTypes = "gpt_oss gpt-oss";

std::vector<int64_t> long_sizes(const Dims& shape) {
  std::vector<int64_t> sizes(shape.begin(), shape.end());
  std::erase(sizes, 1);
  return sizes;
}

// It may add or drop axes of size 1, and swap the last two others.
bool is_usual_arrangement(const Relayout& way, Dims shape) {
  for (const LayoutStep& step : way.steps) {
    const Dims next = Relayout{{step}}.shape_after(shape).value();
    if (step.kind == LayoutStep::Kind::kReshape && long_sizes(shape) != long_sizes(next)) return false;
    if (step.kind == LayoutStep::Kind::kTranspose) {
      std::vector<int64_t> moved(step.dims.begin(), step.dims.end());
      std::erase_if(moved, [&](int64_t axis) { return shape[axis] == 1; });
      if (moved.size() >= 2) std::swap(moved.end()[-1], moved.end()[-2]);
      if (!std::ranges::is_sorted(moved)) return false;
    }
    shape = next;
  }
  return true;
}

std::string interleaving_rule(std::string_view architecture, const std::vector<int64_t>& head_sizes) {
  const int64_t size = head_sizes.front();
  const std::string order = head_sizes.size() == 1
                                ? fmt::format("{} rows in the order 0, {}, 1, {}, ...", size, size / 2, size / 2 + 1)
                                : "d rows in the order 0, d/2, 1, d/2 + 1, ...";
  return fmt::format(
      "a GGUF file of the architecture '{}' must have Q and K permuted for RoPE, as llama.cpp's converter does it, "
      "with each head's {}",
      architecture, order);
}

// How one side orders the rows of the parts.
struct RowOrder {
  std::string letters;    // the parts, as they follow each other
  int64_t groups = 1;     // each group has its share of every part
  int64_t head_size = 0;  // if the halves of each head of Q and K are interleaved
};

// The conventions for the order along one axis, given an arrangement.
class RowConventions {
 public:
  RowConventions(const Links& links, const Link& link, const Model& model, const Relayout& way)
      : members_{&links.member(link, kActual), &links.member(link, kExpected)},
        model_(model),
        way_(way),
        is_by_name_(link.paired_by == PairedBy::kName) {
    find_parts();
  }

  void add_to(Conventions& found) {
    if (sizes_.empty()) return found.layouts.push_back(way_);
    const std::vector<RowOrder> of_expected = orders_of(kExpected, found);
    for (const RowOrder& actual : orders_of(kActual, found)) {
      for (const RowOrder& expected : of_expected) {
        std::vector<int64_t> order = rows_in(actual);
        std::vector<int64_t> places(order.size());
        for (int64_t place = 0; const int64_t row : rows_in(expected)) places[row] = place++;
        for (int64_t& row : order) row = places[row];
        const int axis = shape().size() + axis_;
        found.layouts.push_back(std::ranges::is_sorted(order) ? way_ : way_.then(regular_take(axis, std::move(order))));
      }
    }
  }

 private:
  const Dims& shape() const { return members_[kActual]->source->shape; }
  bool is_gguf(int side) const { return model_.is_only(side, Model::Format::kGguf); }
  bool name_has(int side, std::string_view text) const {
    return members_[side]->name.key.find(text) != std::string::npos;
  }

  // Axes are counted from the end, and as actual has them.
  int in_actual(int side, int axis) const {
    return side == kExpected && transposes(way_) && axis >= -2 ? -3 - axis : axis;
  }

  // Leaves `sizes_` empty if the names say nothing about the rows, or what they say does not fit the shape.
  void find_parts() {
    const int plain = is_gguf(kActual) ? kExpected : kActual;
    axis_ = shape().size() > 1 ? in_actual(1 - plain, -2) : -1;
    letters_ = members_[members_[plain]->role.letters.empty() ? 1 - plain : plain]->role.letters;
    for (const int side : kSides) {
      const Member& member = *members_[side];
      if (member.role.is_fused()) letters_ = member.role.letters;
      if (member.assembly.ranks > 1 && member.assembly.rank_axis >= -2 && is_output_axis(member))
        axis_ = in_actual(side, member.assembly.rank_axis);
    }
    for (const std::string_view natural : kFusions) {
      if (std::ranges::is_permutation(natural, letters_)) letters_ = natural;
    }
    for (const int side : kSides) {
      const Assembly& assembly = members_[side]->assembly;
      if (assembly.fused_sizes.empty()) continue;
      letters_ = members_[side]->role.letters;
      sizes_ = assembly.fused_sizes;
      axis_ = in_actual(side, assembly.fused_axis);
    }
    if (shape().size() < -axis_) return sizes_.clear();
    const int64_t rows = shape().end()[axis_];
    if (sizes_.empty() && (Role{letters_}.is_fused() || is_among(letters_, "q k"))) guess_sizes(rows);
    const bool fits = std::accumulate(sizes_.begin(), sizes_.end(), int64_t{0}) == rows;
    if (!fits || rows == 0 || rows > kMostSlicesToOrder) sizes_.clear();
  }

  // A fused weight has more outputs than inputs.
  static bool is_output_axis(const Member& member) {
    const Dims& own = member.source->shape;
    return own.size() < 2 || own.end()[member.assembly.rank_axis] > own.end()[-3 - member.assembly.rank_axis];
  }

  void guess_sizes(int64_t rows) {
    const int64_t width = model_.width;
    if (letters_ == "qkv" && model_.heads == 0 && width > 0 && rows > width && rows < 3 * width) {
      // Q is as wide as its input in nearly every model.
      sizes_ = {width, (rows - width) / 2, (rows - width) / 2};
      return;
    }
    int64_t shares = 0;
    for (const char letter : letters_) shares += sizes_.emplace_back(std::max<int64_t>(heads_of(letter), 1));
    for (int64_t& size : sizes_) size = letters_.size() == 1 ? rows : size * (rows / std::max<int64_t>(shares, 1));
  }

  int64_t heads_of(char letter) const {
    return letter == 'q' ? model_.heads : letter == 'k' || letter == 'v' ? model_.key_heads : 0;
  }

  // What divides every part: `known`, or else any number that can.
  std::vector<int64_t> divisors(int64_t known) const {
    const int64_t common = std::accumulate(sizes_.begin(), sizes_.end(), int64_t{0}, std::gcd<int64_t, int64_t>);
    if (known > 0 && common % known == 0) return {known};
    std::vector<int64_t> all;
    for (int64_t divisor = 1; divisor <= std::min(common, kMostDivisor); ++divisor) {
      if (common % divisor == 0) all.push_back(divisor);
    }
    return all;
  }

  std::vector<int64_t> groups_of(int side, std::string& rule) const {
    const Member& member = *members_[side];
    if (letters_.size() == 1 || !member.assembly.fused_sizes.empty()) return {1};
    if (letters_ == "gu" && model_.is_among_types(kAlternatingTypes)) {
      rule = "gate and up alternate in this type of model";
      return divisors(sizes_.front());
    }
    const Assembly& assembly = member.assembly;
    const bool is_cut = assembly.ranks > 1 && in_actual(side, assembly.rank_axis) == axis_;
    const int64_t ranks = is_cut && divisors(assembly.ranks) == std::vector{assembly.ranks} ? assembly.ranks : 1;
    if (ranks > 1) rule = "each rank holds its share of every fused part";
    const auto module =
        std::ranges::find_if(kPerHeadModules, [&](std::string_view own) { return name_has(side, own); });
    if (module == std::end(kPerHeadModules)) return {ranks};
    std::vector<int64_t> groups = divisors(model_.key_heads);
    if (name_has(side, kAlwaysPerHead) || model_.is_among_types(kPerHeadTypes)) {
      rule = fmt::format("'{}' holds Q, K and V head by head", *module);
    } else if (std::ranges::count(groups, ranks) == 0) {
      groups.insert(groups.begin(), ranks);
    }
    return groups;
  }

  std::vector<int64_t> head_sizes_of(int side, Conventions& found) const {
    const int other = 1 - side;
    if (!is_gguf(side) || letters_.find_first_of("qk") != 0 || name_has(side, "norm")) return {0};
    const bool interleaves = is_among(model_.types[side], kInterleavingArchitectures);
    const bool is_of_meta = is_among(members_[other]->role.word_in(members_[other]->name.key), "wq wk");
    if (!interleaves || is_of_meta) {
      if (!found.rule.empty()) return {0};
      found.is_of_gguf = true;
      found.rule = interleaves
                       ? "Meta's wq and wk are interleaved for RoPE already, so a GGUF file must keep their order"
                       : fmt::format(
                             "a GGUF file of the architecture '{}' must keep the rows of Q and K in their "
                             "original order, unlike one of 'llama'",
                             model_.types[side]);
      return {0};
    }
    const int64_t heads = heads_of(letters_.front());
    std::vector<int64_t> sizes = divisors(heads > 0 ? sizes_.front() / heads : 0);
    std::erase_if(sizes, [](int64_t size) { return size % 2 != 0 || size == 2; });
    const bool is_of_transformers = name_has(other, "_proj") || name_has(other, "W_pack") || name_has(other, "wqkv");
    if (is_of_transformers && !is_by_name_ && !sizes.empty()) {
      found.is_of_gguf = true;
      found.rule = interleaving_rule(model_.types[side], sizes);
    } else {
      sizes.insert(sizes.begin(), 0);
    }
    return sizes;
  }

  std::vector<RowOrder> orders_of(int side, Conventions& found) const {
    const std::string& named = members_[side]->role.letters;
    std::vector<RowOrder> orders;
    for (const int64_t groups : groups_of(side, found.rule)) {
      for (const int64_t head_size : head_sizes_of(side, found)) {
        orders.push_back({std::ranges::is_permutation(named, letters_) ? named : letters_, groups, head_size});
      }
    }
    return orders;
  }

  // For each row of a side, its place where the parts are whole and in their natural order.
  std::vector<int64_t> rows_in(const RowOrder& order) const {
    std::vector<int64_t> rows;
    for (int64_t group = 0; group < order.groups; ++group) {
      for (const char letter : order.letters) {
        const auto part = static_cast<ptrdiff_t>(letters_.find(letter));
        const int64_t start = std::accumulate(sizes_.begin(), sizes_.begin() + part, int64_t{0});
        const int64_t share = sizes_[part] / order.groups;
        const int64_t head = letter == 'v' ? 0 : order.head_size;
        for (int64_t i = group * share; i < (group + 1) * share; ++i) {
          rows.push_back(start + (head == 0 ? i : i / head * head + i % 2 * (head / 2) + i % head / 2));
        }
      }
    }
    return rows;
  }

  // No model has more heads, or larger ones.
  static constexpr int64_t kMostDivisor = 512;

  std::array<const Member*, 2> members_;
  const Model& model_;
  const Relayout& way_;
  bool is_by_name_;
  std::string letters_;
  std::vector<int64_t> sizes_;  // for each letter
  int axis_ = -1;
};

}  // namespace

bool transposes(const Relayout& layout) {
  return std::ranges::count(layout.steps, LayoutStep::Kind::kTranspose, &LayoutStep::kind) > 0;
}

Conventions conventions_of(const Links& links, const Link& link, const Model& model) {
  const Dims& from = links.sources(link).expected->shape;
  const Dims& to = links.sources(link).actual->shape;
  Conventions found;
  if (sorted_sizes_of(from) != sorted_sizes_of(to)) return found;
  for (const Relayout& way : arrangements(from, to)) {
    if (is_usual_arrangement(way, from)) RowConventions(links, link, model, way).add_to(found);
  }
  return found;
}

std::string order_of_parts(const Links& links, const Link& link, const Relayout& layout) {
  for (const int side : kSides) {
    const Member& member = links.member(link, side);
    const std::vector<int64_t>& sizes = member.assembly.fused_sizes;
    if (sizes.empty() || !layout.reorders()) continue;
    // For each row of the fused tensor, its place in the natural order.
    const Relayout take{{layout.steps.back()}};
    const Relayout from_parts = side == kExpected ? take : take.undoing(links.sources(link).actual->shape);
    const std::vector<int64_t>& rows = *from_parts.steps[0].order;
    std::vector<size_t> parts(sizes.size());
    std::iota(parts.begin(), parts.end(), 0);
    while (std::ranges::next_permutation(parts).found) {
      std::vector<int64_t> guess;
      std::vector<std::string_view> words;
      for (const size_t part : parts) {
        const int64_t start = std::accumulate(sizes.data(), sizes.data() + part, int64_t{0});
        for (int64_t i = 0; i < sizes[part]; ++i) guess.push_back(start + i);
        words.push_back(word_for_role(member.role.letters[part]));
      }
      if (guess == rows) return fmt::format("the fused parts are in the order {}", fmt::join(words, ", "));
    }
  }
  return "";
}

}  // namespace tolera::pairing
