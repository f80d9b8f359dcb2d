// The verdicts of a replay: each expected tensor was computed from the actual side's earlier ones, so each error is its
// tensor's own. The pairs come one by one, and none is kept.
#pragma once

#include <unordered_map>

#include "compare/run/comparison.h"
#include "compare/run/replay_bias.h"

namespace tolera {

struct ReplayPair {
  TensorSource actual;  // the two have one name, once they are renamed
  TensorSource expected;
  std::optional<TensorSource> probe{};  // expected, computed from operands that were rounded or quantised
  std::optional<DType> precision{};     // that actual was computed in
  bool is_quantised = false;
  bool is_gradient = false;
};

struct ReplayFacts {
  // By the name of a tensor, before renaming.
  std::unordered_map<std::string, std::vector<std::string>> hints_if_first;
  std::unordered_map<std::string, std::string> required;  // it must have a partner; what the model does: "returns"
  std::vector<std::string> hints_on_failure;
  std::vector<std::string> hints_on_pass;
  std::vector<Caveat> caveats;
};

// It borrows its arguments.
class Replay {
 public:
  struct Verdict {
    TensorReport report;
    std::optional<Slope> slope{};
    double magnification = 0;  // of rounding, if the tensor fails and a probe has had about as much error
  };

  // With `by_modules`, no criterion was given, and a tensor is held to the rounding of a module.
  Replay(const FurtherSets& further, const CompareOptions& options, const PairingOptions& pairing_options,
         bool by_modules);

  // Null if the options leave the pair out. It takes the place of an earlier verdict on that name.
  const Verdict* judge(const ReplayPair& pair, const Progress& progress);

  // `expected` is in the order of execution, and every pair of the two has been judged. Tensors may be stand-ins.
  Report report(const TensorSet& actual, const TensorSet& expected, const ReplayFacts& facts,
                const Progress& progress) const;

 private:
  PairInputs inputs_of(const ReplayPair& pair, const CompareOptions& options);
  void blame_first_failure(const TensorSet& expected, const ReplayFacts& facts, Report& report) const;
  void judge_unpaired(const ReplayFacts& facts, Report& report) const;

  const FurtherSets& further_;
  const CompareOptions& options_;
  const PairingOptions& pairing_options_;
  bool by_modules_;
  NameFilter filter_;
  std::optional<Mask> mask_;
  int most_axes_under_mask_ = -1;
  std::unordered_map<std::string, TensorSource> baselines_;  // by their renamed keys
  std::unordered_map<std::string, Verdict> verdicts_;        // by expected's name
};

// Whether a failure is so near its limits that a probe could make it a pass.
bool is_within_reach_of_probe(const TensorReport& tensor);

}  // namespace tolera
