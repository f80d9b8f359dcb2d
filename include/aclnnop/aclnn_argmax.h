// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ARGMAX_H_
#define TOLERA_ACLNNOP_ACLNN_ARGMAX_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The position of the first largest element along dim, or without dim in row-major order. NaN wins.
aclnnStatus aclnnArgMaxGetWorkspaceSize(const aclTensor* input, int64_t dim, bool keepdim, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnArgMax(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ARGMAX_H_
