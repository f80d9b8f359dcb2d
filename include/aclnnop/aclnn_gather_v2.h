// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_GATHER_V2_H_
#define TOLERA_ACLNNOP_ACLNN_GATHER_V2_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The slices of input along dim that index lists. index may have any rank, and its axes take the place of dim. An index
// that is negative or too large is an error.
aclnnStatus aclnnGatherV2GetWorkspaceSize(const aclTensor* input, int64_t dim, const aclTensor* index, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnGatherV2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_GATHER_V2_H_
