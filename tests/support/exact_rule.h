// The closeness rule in exact rational arithmetic.
#pragma once

#include "support/values.h"

namespace tolera::test {

// kEither is the rule's only latitude: the gap is within 2^-50 of the allowance, and not equal to it.
enum class Verdict { kClose, kApart, kEither };

Verdict exact_verdict(Value actual, Value expected, double rtol, double atol, bool equal_nan);

inline bool permits(Verdict verdict, bool close) {
  return verdict == Verdict::kEither || close == (verdict == Verdict::kClose);
}

}  // namespace tolera::test
