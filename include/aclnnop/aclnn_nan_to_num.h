// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_NAN_TO_NUM_H_
#define TOLERA_ACLNNOP_ACLNN_NAN_TO_NUM_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Replaces NaN, +Inf and -Inf with the given numbers.
aclnnStatus aclnnNanToNumGetWorkspaceSize(const aclTensor* self, float nan, float posinf, float neginf, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnNanToNum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// Replaces NaN, +Inf and -Inf with the given numbers. The result replaces the first argument.
aclnnStatus aclnnInplaceNanToNumGetWorkspaceSize(aclTensor* self, float nan, float posinf, float neginf,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceNanToNum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_NAN_TO_NUM_H_
