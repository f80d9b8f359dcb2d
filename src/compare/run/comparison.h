// Two sets of tensors, paired, with the options resolved for each pair. It says what to compare, and makes one report
// of the results, wherever these were computed.
#pragma once

#include "compare/derive/quantised/decode_sets.h"
#include "compare/pairing/pairing.h"
#include "compare/run/order.h"
#include "compare/run/pair_inputs.h"
#include "compare/run/settings.h"

namespace tolera {

// What the options that name further tensors and files lead to.
struct FurtherSets {
  std::optional<TensorSet> baseline;
  std::optional<TensorSet> mask;
  PairMap map{};
  bool is_replay = false;  // expected is then in the order of execution, and each output took up actual's before it
};

// It borrows all its arguments.
class Comparison {
 public:
  // From the call of `on_decoded` on, a set that has a decoded one is no longer used.
  Comparison(const TensorSet& actual, const TensorSet& expected, const FurtherSets& further,
             const CompareOptions& options, const PairingOptions& pairing_options,
             const std::function<void(const DecodedSets&)>& on_decoded = {});

  Comparison(const Comparison&) = delete;

  // The sets into which the pairs point. They are the given ones, unless weights were decoded.
  const TensorSet& actual() const { return actual_; }
  const TensorSet& expected() const { return expected_; }

  const std::vector<Pair>& pairs() const { return pairing_.pairs; }
  bool has_both_sides(size_t number) const;
  bool is_replay() const { return further_.is_replay; }
  const Sequence& sequence() const { return sequence_; }

  // Of a pair that has both sides.
  PairInputs inputs(size_t number) const;

  // The name in its own set of the baseline that a pair is judged by.
  std::optional<std::string> baseline_of(size_t number) const;

  void add_hint(std::string hint) { pairing_.hints.push_back(std::move(hint)); }

  // `compared` has an entry for each pair; those of unpaired names are filled in.
  Report report(std::vector<TensorReport> compared) const;

 private:
  void pair_references(const TensorSet& references);
  void load_mask();
  void check_globs();
  TensorReport unpaired_report(const Pair& pair) const;

  DecodedSets decoded_;
  const TensorSet& actual_;
  const TensorSet& expected_;
  const FurtherSets& further_;
  const CompareOptions& options_;
  const PairingOptions& pairing_options_;
  SettingsOutcome settings_;
  Pairing pairing_;
  Sequence sequence_;
  int64_t paired_ = 0;
  std::vector<std::optional<TensorSource>> references_;  // for each pair
  std::optional<Mask> mask_;
  int most_axes_under_mask_ = -1;
};

}  // namespace tolera
