// Every built-in definition.
#pragma once

#include <span>

#include "ops/closeness.h"
#include "ops/copy.h"
#include "ops/unary.h"

namespace tolera::ops {

using Family = std::span<const OpDef* const>;

inline constexpr Family kFamilies[] = {kClosenessOps, kUnaryOps, kCopyOps};

}  // namespace tolera::ops
