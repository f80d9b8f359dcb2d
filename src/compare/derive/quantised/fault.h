// Why some tensors that look like the parts of a weight cannot be decoded.
#pragma once

#include "core/fail.h"

namespace tolera::quantised {

// The message follows the weight's name: "its scale 'weight_scale' is missing".
class Fault : public Error {
 public:
  enum class Kind {
    kBroken,     // the parts or their config are wrong
    kAmbiguous,  // only a config could tell what they mean, and there is none
    kUnknown,    // the layout is not one that can be decoded; the message is its name
  };

  Fault(Kind cause, const std::string& message) : Error(ErrorKind::kFile, message), cause_(cause) {}
  Kind cause() const { return cause_; }

 private:
  Kind cause_;
};

template <class... Args>
[[noreturn]] void broken(fmt::format_string<Args...> format, Args&&... args) {
  throw Fault(Fault::Kind::kBroken, fmt::format(format, std::forward<Args>(args)...));
}

[[noreturn]] inline void ambiguous(std::string_view question) {
  throw Fault(
      Fault::Kind::kAmbiguous,
      fmt::format("its quantisation config is missing or incomplete, and the tensors alone do not tell {}", question));
}

template <class... Args>
[[noreturn]] void unknown_layout(fmt::format_string<Args...> format, Args&&... args) {
  throw Fault(Fault::Kind::kUnknown, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace tolera::quantised
