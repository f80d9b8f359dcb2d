#include "acl/status.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "acl/acl_rt.h"
#include "core/log.h"
#include "cuda/gpu.h"

namespace tolera::acl {
namespace {

using runtime::Fault;

// Plain arrays have no destructor, so they still work in a client's static destructors. The oldest text falls off.
using Text = std::array<char, 4096>;
thread_local Text gathered;
thread_local Text handed_out;

void remember(std::string_view function, std::string_view message, LogLevel level) {
  // A message from an operator's checks already starts with its name.
  const bool named = message.starts_with(function) && message.substr(function.size()).starts_with(':');
  const Text older = gathered;
  *fmt::format_to_n(gathered.data(), gathered.size() - 1, "{}{}{}{}{}", named ? "" : function, named ? "" : ": ",
                    message, older[0] != '\0' ? "\n" : "", older.data())
       .out = '\0';
  try {
    if (level >= log_level()) write_log(level, fmt::format("{} failed: {}", function, message));
  } catch (const std::exception&) {
    // A bad TOLERA_LOG may be the very failure that is being reported.
    return;
  }
}

int status_of(Fault fault, Codes codes) {
  if (codes == Codes::kAclnn) return fault == Fault::kStaleHandle ? ACLNN_ERR_PARAM_INVALID : ACLNN_ERR_RUNTIME_ERROR;
  switch (fault) {
    case Fault::kNoSuchDevice:
      return ACL_ERROR_RT_INVALID_DEVICEID;
    case Fault::kNoContext:
      return ACL_ERROR_RT_CONTEXT_NULL;
    case Fault::kOtherContext:
      return ACL_ERROR_RT_STREAM_CONTEXT;
    case Fault::kStaleHandle:
      return ACL_ERROR_RT_INVALID_HANDLE;
    case Fault::kOutOfMemory:
      return ACL_ERROR_RT_MEMORY_ALLOCATION;
    case Fault::kInherited:
      return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
    default:
      return ACL_ERROR_RT_AICORE_EXCEPTION;
  }
}

int status_of(const std::exception& error, Codes codes) {
  const bool is_aclnn = codes == Codes::kAclnn;
  if (const auto* refusal = dynamic_cast<const StatusError*>(&error)) return refusal->status();
  if (const auto* fault = dynamic_cast<const runtime::FaultError*>(&error)) return status_of(fault->fault(), codes);
  if (const auto* failure = dynamic_cast<const cuda::Failure*>(&error)) {
    if (is_aclnn) return ACLNN_ERR_RUNTIME_ERROR;
    if (failure->status() == cuda::kUnavailable) return ACL_ERROR_RT_NO_DEVICE;
    return failure->status() == cuda::kOutOfMemory ? ACL_ERROR_RT_MEMORY_ALLOCATION : ACL_ERROR_RT_INTERNAL_ERROR;
  }
  if (const auto* mistake = dynamic_cast<const Error*>(&error)) {
    if (is_aclnn) return mistake->kind() == ErrorKind::kNull ? ACLNN_ERR_PARAM_NULLPTR : ACLNN_ERR_PARAM_INVALID;
    return mistake->kind() == ErrorKind::kFile ? ACL_ERROR_INVALID_FILE : ACL_ERROR_INVALID_PARAM;
  }
  if (is_aclnn) return ACLNN_ERR_INNER;
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? ACL_ERROR_BAD_ALLOC : ACL_ERROR_INTERNAL_ERROR;
}

}  // namespace

int report_exception(std::string_view function, Codes codes, LogLevel level) {
  try {
    throw;
  } catch (const std::exception& error) {
    remember(function, error.what(), level);
    return status_of(error, codes);
  } catch (...) {
    remember(function, "an unknown exception", level);
    return status_of(std::exception(), codes);
  }
}

}  // namespace tolera::acl

const char* aclGetRecentErrMsg() {
  using namespace tolera::acl;
  if (gathered[0] == '\0') return nullptr;
  handed_out = gathered;
  gathered[0] = '\0';
  return handed_out.data();
}
