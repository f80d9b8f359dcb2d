// The boundary: an exception becomes a status and a message for aclGetRecentErrMsg.
#pragma once

#include <memory>
#include <string_view>

#include "acl/acl_base.h"
#include "aclnn/acl_meta.h"
#include "aclnn/opdev/op_errno.h"
#include "core/log.h"
#include "runtime/handles.h"

namespace tolera::acl {

using runtime::Handles;

// For a mistake that has a status of its own.
class StatusError : public std::runtime_error {
 public:
  StatusError(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

template <class... Args>
[[noreturn]] void refuse(int status, fmt::format_string<Args...> format, Args&&... args) {
  throw StatusError(status, fmt::format(format, std::forward<Args>(args)...));
}

enum class Codes { kAcl, kAclnn };

// To be called while an exception is being handled.
int report_exception(std::string_view function, Codes codes, LogLevel level = LogLevel::kInfo);

template <Codes kCodes = Codes::kAcl, class Body>
int guard(Body&& body, const char* function = __builtin_FUNCTION()) {
  try {
    body();
    return ACL_SUCCESS;
  } catch (...) {
    return report_exception(function, kCodes);
  }
}

template <class Body>
aclnnStatus guard_aclnn(Body&& body, const char* function = __builtin_FUNCTION()) {
  return guard<Codes::kAclnn>(body, function);
}

// For a function that returns a value and no status.
template <class T, class Body>
T value_or(T fallback, Body&& body, const char* function = __builtin_FUNCTION()) {
  guard([&] { fallback = body(); }, function);
  return fallback;
}

// For a function that returns the handle of the object that `make` returns, or null.
template <class Opaque, class Make>
Opaque* create(Make&& make, const char* function = __builtin_FUNCTION()) {
  using Object = decltype(make());
  try {
    return static_cast<Opaque*>(Handles<Object>::add(std::make_shared<Object>(make())));
  } catch (...) {
    // Clients do not check for null, and would learn only later that some argument is null.
    report_exception(function, Codes::kAcl, LogLevel::kWarn);
    return nullptr;
  }
}

template <class T>
T* required(T* pointer, std::string_view name) {
  if (pointer == nullptr) fail(ErrorKind::kNull, "{} is null", name);
  return pointer;
}

// A C array, which may be null when it is empty.
template <class T, class Count>
std::span<T> array_of(T* values, Count count, std::string_view name) {
  constexpr uint64_t kLongest = uint64_t{1} << 31;
  if (static_cast<uint64_t>(count) > kLongest) {
    fail(ErrorKind::kValue, "{} has length {}; it must be from 0 to {}", name, count, kLongest);
  }
  return {count == 0 ? values : required(values, name), static_cast<size_t>(count)};
}

}  // namespace tolera::acl
