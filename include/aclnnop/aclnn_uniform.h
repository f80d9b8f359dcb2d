// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_UNIFORM_H_
#define TOLERA_ACLNNOP_ACLNN_UNIFORM_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Fills self with uniform values in [low, high). Rounding never gives high.
aclnnStatus aclnnInplaceUniformGetWorkspaceSize(aclTensor* self, double low, double high, uint64_t seed,
                                                uint64_t offset, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceUniform(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_UNIFORM_H_
