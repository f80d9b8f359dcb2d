#include "ops/registry.h"

#include <algorithm>
#include <mutex>

#include "core/fail.h"
#include "ops/families.h"

namespace tolera::ops {
namespace {

struct Registry {
  std::mutex mutex;
  std::vector<const OpDef*> ops;

  Registry() {
    for (const Family family : kFamilies) {
      ops.insert(ops.end(), family.begin(), family.end());
    }
  }

  const OpDef* find(std::string_view name) const {
    const auto found = std::find_if(ops.begin(), ops.end(), [&](const OpDef* op) { return op->name == name; });
    return found == ops.end() ? nullptr : *found;
  }
};

Registry& registry() {
  static Registry instance;
  return instance;
}

}  // namespace

std::vector<const OpDef*> built_in_ops() { return Registry().ops; }

std::vector<const OpDef*> all_ops() {
  const std::lock_guard lock(registry().mutex);
  return registry().ops;
}

const OpDef* find_op(std::string_view name) {
  const std::lock_guard lock(registry().mutex);
  return registry().find(name);
}

void register_op(const OpDef& op) {
  const std::lock_guard lock(registry().mutex);
  if (registry().find(op.name) != nullptr) fail(ErrorKind::kValue, "an operator named '{}' already exists", op.name);
  registry().ops.push_back(&op);
}

}  // namespace tolera::ops
