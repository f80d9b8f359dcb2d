// The two phases of an aclnn operator. The generated entry points only forward to them.
#pragma once

#include <atomic>
#include <initializer_list>
#include <span>
#include <string_view>
#include <variant>

#include "aclnn/acl_meta.h"
#include "tolera/dtype.h"

namespace tolera::acl {

inline constexpr int kMaxCRank = 8;

struct CEntry;

// One of an operator's C entries, which it finds on first use.
class EntryPoint {
 public:
  constexpr EntryPoint(const char* name, std::string_view op_name, int index)
      : name_(name), op_name_(op_name), index_(index) {}

  const char* name() const { return name_; }
  const CEntry& entry() const;

 private:
  const char* name_;
  std::string_view op_name_;
  int index_;
  mutable std::atomic<const CEntry*> entry_ = nullptr;
};

using CArgument = std::variant<const aclTensor*, const aclScalar*, const aclIntArray*, double, bool, aclDataType,
                               int64_t, const aclTensorList*, const char*>;

aclnnStatus prepare(const EntryPoint& entry, std::span<const CArgument> arguments, uint64_t* workspace_size,
                    aclOpExecutor** executor);
inline aclnnStatus prepare(const EntryPoint& entry, std::initializer_list<CArgument> arguments,
                           uint64_t* workspace_size, aclOpExecutor** executor) {
  return prepare(entry, std::span(arguments.begin(), arguments.size()), workspace_size, executor);
}

aclnnStatus enqueue(const EntryPoint& entry, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                    aclrtStream stream);

// The bytes that a tensor touches, counted from the base of its storage.
struct Extent {
  std::string_view name;
  DType dtype;  // what it must be aligned for
  int64_t offset;
  int64_t size;
};

// Checks that queued work may use the extent at `base`. `op` is for the log.
void claim(std::string_view op, const Extent& extent, void* base);

}  // namespace tolera::acl
