// Every built-in definition.
#pragma once

#include <span>

#include "ops/activations.h"
#include "ops/arithmetic.h"
#include "ops/attention.h"
#include "ops/closeness.h"
#include "ops/convolution.h"
#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/einsum.h"
#include "ops/functions.h"
#include "ops/indexing.h"
#include "ops/linear_algebra.h"
#include "ops/logic.h"
#include "ops/normalization.h"
#include "ops/norms.h"
#include "ops/padding.h"
#include "ops/pooling.h"
#include "ops/predicates.h"
#include "ops/products.h"
#include "ops/quantized.h"
#include "ops/random.h"
#include "ops/rearranging.h"
#include "ops/reduce.h"
#include "ops/rounding.h"
#include "ops/scans.h"
#include "ops/unary.h"

namespace tolera::ops {

using Family = std::span<const OpDef* const>;

inline constexpr Family kFamilies[] = {
    kClosenessOps,  kPredicateOps,   kLogicOps,   kUnaryOps,         kArithmeticOps, kRoundingOps, kFunctionOps,
    kActivationOps, kReduceOps,      kNormOps,    kScanOps,          kCopyOps,       kCreationOps, kRandomOps,
    kIndexingOps,   kRearrangingOps, kPaddingOps, kNormalizationOps, kProductOps,    kEinsumOps,   kQuantizedOps,
    kAttentionOps,  kConvolutionOps, kPoolingOps, kLinearAlgebraOps};

}  // namespace tolera::ops
