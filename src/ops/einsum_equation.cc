#include "ops/einsum_equation.h"

#include <algorithm>
#include <map>
#include <string>

namespace tolera::ops {
namespace {

constexpr std::string_view kEllipsis = "...";
constexpr std::string_view kArrow = "->";

// A letter is its code. The axes under an ellipsis count back from -1, so that they line up as in broadcasting.
using Symbols = std::vector<int>;

int letter_count(std::string_view term) {
  return static_cast<int>(term.size() - (term.find(kEllipsis) != term.npos ? kEllipsis.size() : 0));
}

Symbols symbols_of(const Call& call, std::string_view term, int unnamed_axes) {
  Symbols symbols;
  const size_t ellipsis = term.find(kEllipsis);
  for (size_t i = 0; i < term.size(); ++i) {
    if (i == ellipsis) {
      for (int axis = -unnamed_axes; axis < 0; ++axis) symbols.push_back(axis);
      i += kEllipsis.size() - 1;
      continue;
    }
    const bool is_letter = (term[i] >= 'a' && term[i] <= 'z') || (term[i] >= 'A' && term[i] <= 'Z');
    call.require(is_letter, "the equation may have only letters and one '...' in each term, not {:?}", term);
    symbols.push_back(term[i]);
  }
  return symbols;
}

std::vector<Symbols> operand_symbols(const Call& call, std::string_view terms) {
  const auto count = std::count(terms.begin(), terms.end(), ',') + 1;
  call.require(count == call.inputs().size(), "the equation has {} terms, but there are {} operands", count,
               call.inputs().size());
  std::vector<Symbols> operands;
  for (const Call::Input& input : call.inputs()) {
    const std::string_view term = terms.substr(0, terms.find(','));
    terms.remove_prefix(std::min(term.size() + 1, terms.size()));
    operands.push_back(symbols_of(call, term, input.shape().size() - letter_count(term)));
    call.require(std::ssize(operands.back()) == input.shape().size(), "{} is {}, which does not fit its term '{}'",
                 input.label(), input.shape(), term);
  }
  return operands;
}

struct Use {
  int label;
  int count = 0;
};

}  // namespace

Equation::Equation(const Call& call) {
  std::string text(call.attributes<Text>().get());
  std::erase(text, ' ');
  const size_t arrow = text.find(kArrow);

  std::map<int, Use> uses;
  for (const Symbols& symbols : operand_symbols(call, std::string_view(text).substr(0, arrow))) {
    const Call::Input& input = call.inputs()[static_cast<int>(operands.size())];
    Dims& labels = operands.emplace_back();
    for (const int symbol : symbols) {
      const int64_t size = input.shape()[labels.size()];
      Use& use = uses.try_emplace(symbol, Use{sizes.size()}).first->second;
      if (use.count++ == 0) sizes.push_back(size);
      const auto earlier = std::find(labels.begin(), labels.end(), use.label);
      const bool fits = earlier != labels.end() ? input.shape()[earlier - labels.begin()] == size
                                                : size == 1 || sizes[use.label] == 1 || sizes[use.label] == size;
      call.require(fits, "axis {} of {} {} has a label whose size is {}", labels.size(), input.label(), input.shape(),
                   sizes[use.label]);
      if (size != 1) sizes[use.label] = size;
      labels.push_back(use.label);
    }
  }
  call.require(sizes.size() <= kMaxRank, "the equation has {} labels; the limit is {}", sizes.size(), kMaxRank);

  if (arrow == text.npos) {
    for (const auto& [symbol, use] : uses) {
      if (symbol < 0 || use.count == 1) result.push_back(use.label);
    }
    return;
  }
  const int unnamed_axes = uses.empty() ? 0 : std::max(-uses.begin()->first, 0);
  for (const int symbol : symbols_of(call, std::string_view(text).substr(arrow + kArrow.size()), unnamed_axes)) {
    const auto use = uses.find(symbol);
    call.require(use != uses.end(), "the result has the label '{}' twice, or no operand has it",
                 static_cast<char>(symbol));
    result.push_back(use->second.label);
    uses.erase(use);
  }
}

}  // namespace tolera::ops
