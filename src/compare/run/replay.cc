#include "compare/run/replay.h"

#include <fmt/format.h>

#include <unordered_set>

#include "compare/pairing/names.h"

namespace tolera {
namespace {

void blame_first_failure(const TensorSet& expected, const PairingOptions& pairing_options, const ReplayFacts& facts,
                         Report& report) {
  std::unordered_set<std::string_view> failures;
  for (const TensorReport& tensor : report.tensors) {
    if (!tensor.ok && tensor.actual && tensor.expected) failures.insert(tensor.name);
  }
  report.order = Order::kExecution;
  report.first_jump.reset();
  const Renamer renamer(pairing_options.rename);
  for (const TensorSource& output : expected.tensors) {
    const std::string name = renamer(name_of(output)).text();
    if (!failures.contains(name)) continue;
    report.first_jump = name;
    const auto recorded = facts.recorded_names.find(output.name);
    if (recorded != facts.recorded_names.end() && recorded->second != name) {
      report.hints.push_back(fmt::format("in the recording, {} is '{}'", name, recorded->second));
    }
    return;
  }
}

void fail_unpaired_outputs(const PairingOptions& pairing_options, const ReplayFacts& facts, Report& report) {
  const Renamer renamer(pairing_options.rename);
  std::unordered_set<std::string> outputs;
  for (const std::string& name : facts.model_outputs) outputs.insert(renamer({name}).text());
  for (const bool of_port : {true, false}) {
    std::vector<std::string_view> names;
    for (TensorReport& tensor : report.tensors) {
      if ((of_port ? tensor.expected : tensor.actual) || !outputs.contains(tensor.name)) continue;
      tensor.ok = report.ok = false;
      names.push_back(tensor.name);
    }
    if (names.empty()) continue;
    const std::string more = names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "";
    report.hints.push_back(fmt::format("only the {} returns '{}'{}; if that is meant, give skip or rename",
                                       of_port ? "port" : "reference", names.front(), more));
  }
}

void add_caveats_of_unpaired(Report& report) {
  constexpr const char* kKind = "unpaired";
  for (const TensorReport& tensor : report.tensors) {
    if (!tensor.ok) continue;
    if (!tensor.actual)
      report.caveats.push_back({kKind, "it has no recorded partner, and was not checked", tensor.name});
    if (!tensor.expected) {
      report.caveats.push_back({kKind, "the reference has no such output, so it was not checked", tensor.name});
    }
  }
}

}  // namespace

void conclude_replay(const TensorSet& expected, const CompareOptions& options, const PairingOptions& pairing_options,
                     const ReplayFacts& facts, Report& report) {
  blame_first_failure(expected, pairing_options, facts, report);
  if (!report.ok) report.hints.insert(report.hints.end(), facts.hints_on_failure.begin(), facts.hints_on_failure.end());
  fail_unpaired_outputs(pairing_options, facts, report);
  add_caveats_of_unpaired(report);
  report.ok &= !options.strict || report.caveats.empty();
}

}  // namespace tolera
