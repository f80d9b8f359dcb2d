// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_SQRT_H_
#define TOLERA_ACLNNOP_ACLNN_SQRT_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The square root, correctly rounded. A negative real gives NaN; a complex number its principal root.
aclnnStatus aclnnSqrtGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor);
aclnnStatus aclnnSqrt(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// The square root, correctly rounded. A negative real gives NaN; a complex number its principal root. The result
// replaces the first argument.
aclnnStatus aclnnInplaceSqrtGetWorkspaceSize(aclTensor* self, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceSqrt(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_SQRT_H_
