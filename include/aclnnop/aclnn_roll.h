// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ROLL_H_
#define TOLERA_ACLNNOP_ACLNN_ROLL_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The element at i moves to (i + shift) mod n on each of dims, or else in row-major order.
aclnnStatus aclnnRollGetWorkspaceSize(const aclTensor* input, const aclIntArray* shifts, const aclIntArray* dims,
                                      aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnRoll(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ROLL_H_
