// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_INVERSE_H_
#define TOLERA_ACLNNOP_ACLNN_INVERSE_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The inverse of each square matrix, computed in f64. One that slogdet calls singular is an error.
aclnnStatus aclnnInverseGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor);
aclnnStatus aclnnInverse(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_INVERSE_H_
