// Which tensor of one side meets which of the other, and in which layout.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compare/derive/relaid.h"
#include "core/pair_map.h"
#include "core/tensor_set.h"
#include "tolera/options.h"
#include "tolera/report.h"

namespace tolera {

// It points into the two sets, or to tensors that its pairing has derived from them. A side that lacks the name is
// null.
struct Pair {
  std::string name;
  const TensorSource* actual = nullptr;
  const TensorSource* expected = nullptr;
  std::optional<std::string> partner{};  // expected's name, if names did not pair them
  Relayout layout{};                     // from expected's to actual's
  std::string departure{};               // how it breaks the rule of its template
  bool is_disputed = false;              // it does, and yet keeps the partner and layout that its values gave
  std::string explanation{};             // the departure to report if its values differ
  bool breaks_gguf_rule = false;         // its rows are in an order that llama.cpp would misread
  std::string derivation{};              // the joins, layout and slice that have made a derived side
  size_t place_in_expected = 0;          // the number of its first tensor there
  std::string_view extra_kind{};         // of a tensor that has no partner

  bool has_both_sides() const { return actual != nullptr && expected != nullptr; }
};

struct Pairing {
  std::vector<Pair> pairs;  // in the order of the actual side, then what only the expected side has
  std::vector<std::string> hints;
  int64_t skipped = 0;
  std::vector<PairRule> rules{};
  std::vector<Caveat> caveats{};
  std::vector<std::shared_ptr<const TensorSource>> derived{};
};

// "name" or "content". Any other word is an error.
PairBy pair_by_named(std::string_view word);

// Whether tensors pair by their values: if that is asked for, and by default where GGUF or ONNX meets another format.
bool pairs_by_content(const TensorSet& actual, const TensorSet& expected, const PairingOptions& options);

// Whether the options ask for more than names, so that tensors are read to be paired, or compared in other layouts.
bool goes_beyond_names(const PairingOptions& options);

// Two tensors of one side under one name are an error, and so is finding no pair at all. It saves the map, if asked.
// `globs_of_settings` are those of `only` that have chosen a setting, and so need not match a tensor.
Pairing pair_tensors(const TensorSet& actual, const TensorSet& expected, const PairingOptions& options,
                     const PairMap& map = {}, std::span<const std::string> globs_of_settings = {});

// Actual and expected. Expected is the one that moves, unless it alone is encoded: that would break up its blocks.
std::pair<TensorSource, TensorSource> in_one_layout(const Pair& pair);

// For each pair, the tensor of the baseline that has the name and layout of its actual, or else those of its expected.
// Finding none at all is an error.
std::vector<std::optional<TensorSource>> pair_baselines(const TensorSet& baseline, const TensorSet& expected,
                                                        std::span<const Pair> pairs, const PairingOptions& options);

}  // namespace tolera
