#include "acl/entries/chip.h"

#include <fmt/ranges.h>

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "acl/entries/entries.h"
#include "core/environment.h"

namespace tolera::acl {
namespace {

constexpr std::string_view kDefaultName = "Ascend950PR_9599";
constexpr std::string_view k950Prefix = "Ascend950";

std::atomic<const Chip*> chosen_chip = nullptr;

Chips family_of(std::string_view name) {
  if (name.starts_with(k950Prefix)) return k950;
  const std::pair<Chips, std::vector<std::string_view>> families[] = {
      {k910, {"910A", "910B", "910ProA", "910ProB", "910PremiumA"}},
      {k310P, {"310P1", "310P2", "310P3", "310P4", "310P5", "310P7"}},
      {k310B, {"310B1", "310B2", "310B3", "310B4"}},
      {kA2, {"910B1", "910B2", "910B2C", "910B3", "910B4", "910B4-1"}},
      {kA3, {"910_9391", "910_9392", "910_9381", "910_9382", "910_9372", "910_9362", "910_9363"}},
  };
  std::vector<std::string> known;
  for (const auto& [family, models] : families) {
    for (const std::string_view model : models) {
      if (known.emplace_back(fmt::format("Ascend{}", model)) == name) return family;
    }
  }
  fail(ErrorKind::kValue, "TOLERA_SOC is '{}'; known values: {}, and any that starts with {}", name,
       fmt::join(known, ", "), k950Prefix);
}

}  // namespace

void reread_chip() {
  // Clients keep the pointer to a name, so no chip is ever destroyed.
  static auto& chips = *new std::map<std::string, Chip>;
  static std::mutex mutex;
  const std::string name(environment_text("TOLERA_SOC").value_or(kDefaultName));
  const std::lock_guard lock(mutex);
  chosen_chip = &chips.try_emplace(name, Chip{name, family_of(name)}).first->second;
}

const Chip& current_chip() {
  if (chosen_chip == nullptr) reread_chip();
  return *chosen_chip;
}

void require_chip_support(const plan::Binder& bound) {
  const Chip& chip = current_chip();
  for (const DTypesOnChips& refusal : entries_of(bound.op()).row.refused) {
    if ((refusal.chips & chip.family) == 0) continue;
    const ops::Call call = bound.call();
    if (refusal.dtypes == kAllDTypes) call.fail(ErrorKind::kType, "{} (TOLERA_SOC) lacks this operator", chip.name);
    const auto check = [&](const ops::Call::Operand& operand) {
      if (operand.layout == nullptr || !refusal.dtypes.contains(operand.dtype)) return;
      call.fail(ErrorKind::kType, "{} is {}, which {} (TOLERA_SOC) refuses", operand.label(), operand.dtype, chip.name);
    };
    for (const ops::Call::Operand& input : call.inputs()) check(input);
    for (const ops::Call::Operand& output : call.outputs()) check(output);
  }
}

plan::Remark chip_fallback(const plan::Step& step) {
  const Chips family = current_chip().family;
  for (const DTypesOnChips& fallback : entries_of(*step.op).row.on_ai_cpu) {
    const bool applies = (fallback.chips & family) != 0 && fallback.dtypes.contains(step.inputs[0].dtype);
    if (applies) return {"chip_fallback", "AI CPU"};
  }
  return {};
}

}  // namespace tolera::acl
