#include "core/interruption.h"

#include <utility>

namespace tolera {
namespace {

thread_local const Interruptible::Check* current_check = nullptr;

}  // namespace

Interruptible::Interruptible(const Check& check) : outer_(std::exchange(current_check, &check)) {}

Interruptible::~Interruptible() { current_check = outer_; }

const Interruptible::Check* Interruptible::current() { return current_check; }

void allow_interruption() {
  if (current_check != nullptr) (*current_check)(0);
}

}  // namespace tolera
