#include "compare/run/weights.h"

#include <fmt/format.h>

#include "compare/pairing/names.h"
#include "compare/run/pair_inputs.h"
#include "core/layout.h"

namespace tolera {
namespace {

bool is_faulty_weight(const TensorSource* side) { return side != nullptr && side->is_faulty(); }

// Nothing was read, and so no element is known to agree.
TensorReport report_of_faulty(const Pair& pair, const Criterion& criterion) {
  const TensorSource& sound = pair.expected->is_faulty() ? *pair.actual : *pair.expected;
  TensorReport report{.name = pair.name,
                      .status = TensorReport::Status::kDifferent,
                      .actual = side_of(*pair.actual),
                      .expected = side_of(*pair.expected),
                      .criterion = criterion,
                      .partner = pair.partner};
  report.actual->shape = report.expected->shape = sound.shape;
  if (pair.actual->is_faulty()) report.actual->encoding = "codes";
  if (pair.expected->is_faulty()) report.expected->encoding = "codes";
  report.elements = report.mismatches = element_count(sound.shape);
  return report;
}

// A fault in the values of the parts shows in the decoded values, so the parts are read again only where it may have.
std::string fault_of_side(const TensorSource* side, const std::optional<TensorReport::Side>& seen, bool differs) {
  if (side == nullptr || !side->notes) return "";
  if (side->is_faulty()) return side->notes->fault;
  const bool is_suspect = differs || (seen && (seen->nan > 0 || seen->inf > 0));
  return side->notes->find_fault && is_suspect ? side->notes->find_fault() : "";
}

}  // namespace

DecodedSets decode_sides(const TensorSet& actual, const TensorSet& expected, const std::optional<TensorSet>& baseline,
                         const PairingOptions& options) {
  if (!may_hold_codes(actual) && !may_hold_codes(expected) && !(baseline && may_hold_codes(*baseline))) return {};
  const NameFilter filter(options);
  WeightNaming naming{[&](const std::string& name) { return name.empty() ? name : filter.renamed({name}).key; }};
  if (!options.only.empty() || !options.skip.empty()) {
    naming.leaves_out = [&](const std::string& name) { return filter.leaves_out({name}); };
  }
  return decode_weights(actual, expected, baseline ? &*baseline : nullptr, naming);
}

bool has_faulty_side(const Pair& pair) { return is_faulty_weight(pair.actual) || is_faulty_weight(pair.expected); }

void record_fault(const Pair& pair, TensorReport& report) {
  const bool differs = report.status == TensorReport::Status::kDifferent;
  const std::string of_actual = fault_of_side(pair.actual, report.actual, differs);
  const std::string fault = of_actual.empty() ? fault_of_side(pair.expected, report.expected, differs) : of_actual;
  if (fault.empty()) return;
  if (has_faulty_side(pair) && pair.has_both_sides()) report = report_of_faulty(pair, report.criterion);
  if (report.status == TensorReport::Status::kClose) report.status = TensorReport::Status::kDifferent;
  report.ok = false;
  report.fault = fmt::format("in {}, {}", of_actual.empty() ? "expected" : "actual", fault);
}

}  // namespace tolera
