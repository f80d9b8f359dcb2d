// Every built-in definition.
#pragma once

#include <span>

#include "ops/arithmetic.h"
#include "ops/closeness.h"
#include "ops/copy.h"
#include "ops/indexing.h"
#include "ops/logic.h"
#include "ops/normalization.h"
#include "ops/predicates.h"
#include "ops/products.h"
#include "ops/reduce.h"
#include "ops/unary.h"

namespace tolera::ops {

using Family = std::span<const OpDef* const>;

inline constexpr Family kFamilies[] = {kClosenessOps, kPredicateOps, kLogicOps,    kUnaryOps,         kArithmeticOps,
                                       kReduceOps,    kCopyOps,      kIndexingOps, kNormalizationOps, kProductOps};

}  // namespace tolera::ops
