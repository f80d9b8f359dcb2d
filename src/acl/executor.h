// The two phases of an aclnn operator. The generated entry points only forward to them.
#pragma once

#include <atomic>
#include <initializer_list>
#include <variant>

#include "aclnn/acl_meta.h"
#include "ops/op_def.h"
#include "runtime/device.h"

namespace tolera::acl {

inline constexpr int kMaxCRank = 8;

// One of an operator's c_entries. It finds the definition on first use.
class EntryPoint {
 public:
  constexpr EntryPoint(const char* name, std::string_view op_name, int index)
      : name_(name), op_name_(op_name), index_(index) {}

  const char* name() const { return name_; }
  const ops::OpDef& op() const;
  const ops::Entry& entry() const { return op().c_entries[index_]; }

 private:
  const char* name_;
  std::string_view op_name_;
  int index_;
  mutable std::atomic<const ops::OpDef*> op_ = nullptr;
};

using CArgument = std::variant<const aclTensor*, const aclScalar*, const aclIntArray*, double, bool, aclDataType>;

aclnnStatus prepare(const EntryPoint& entry, std::initializer_list<CArgument> arguments, uint64_t* workspace_size,
                    aclOpExecutor** executor);

aclnnStatus enqueue(const EntryPoint& entry, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                    aclrtStream stream);

// The bytes that a tensor touches, counted from the base of its storage.
struct Extent {
  std::string_view name;
  DType dtype;
  int64_t offset;
  int64_t size;
};

// Checks that queued work may use the extent at `base`.
void claim(const Extent& extent, void* base);

}  // namespace tolera::acl
