#pragma once

#include <stdexcept>
#include <string>

#include "tolera/export.h"

namespace tolera {

// Front ends map the kind to a status code, an exit code or a Python exception.
enum class ErrorKind {
  kNull,       // a required pointer is null
  kType,       // a dtype, or a kind of argument, that is not accepted
  kValue,      // a shape, size, tolerance or setting that is not accepted
  kFile,       // a file cannot be read or written
  kCancelled,  // the caller asked a long call to stop
};

// What every function of tolera throws, besides std::bad_alloc. The message names the cause.
class TOLERA_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace tolera
