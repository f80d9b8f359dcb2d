// Errors that callers of the runtime tell apart more finely than by ErrorKind.
#pragma once

#include "core/fail.h"

namespace tolera::runtime {

enum class Fault { kNoSuchDevice, kNoContext, kOtherContext, kStaleHandle, kOutOfMemory, kQueuedWork, kInherited };

class FaultError : public Error {
 public:
  FaultError(Fault fault, const std::string& message) : Error(ErrorKind::kValue, message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

template <class... Args>
[[noreturn]] void fault(Fault kind, fmt::format_string<Args...> format, Args&&... args) {
  throw FaultError(kind, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace tolera::runtime
