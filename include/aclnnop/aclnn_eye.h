// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_EYE_H_
#define TOLERA_ACLNNOP_ACLNN_EYE_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// n rows and m columns, or else n, with ones on the diagonal and zeros elsewhere; by default in f32.
aclnnStatus aclnnEyeGetWorkspaceSize(int64_t n, int64_t m, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor);
aclnnStatus aclnnEye(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_EYE_H_
