// C entries whose arguments differ from their operator's in more than their spelling. Each bears the operator's name,
// and lowers itself to that operator.
#pragma once

#include "ops/op_def.h"

namespace tolera::acl {

extern const ops::OpDef kMulEach;
extern const ops::OpDef kOnesInPlace;
extern const ops::OpDef kBroadcastBernoulli;
extern const ops::OpDef kTake;
extern const ops::OpDef kFillListedSlices;
extern const ops::OpDef kFlattenToMatrix;

extern const ops::OpDef kRmsNormByWeight;
extern const ops::OpDef kGroupNormWithSizes;
extern const ops::OpDef kMaxPoolWithPads;
extern const ops::OpDef kKeepWeight;
extern const ops::OpDef kQuantizedProduct;
extern const ops::OpDef kAttentionByTokens;

// No dtype is narrower than a byte. So a tensor of ACL_INT4 is bound as the u8 that it lies in, and the parameter of
// this name, which C does not pass, gets its shape, its strides, and which half of the first byte it starts in.
inline constexpr std::string_view kHalfBytes = "half_bytes";

}  // namespace tolera::acl
