// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_CONSTANT_PAD_ND_H_
#define TOLERA_ACLNNOP_ACLNN_CONSTANT_PAD_ND_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Surrounds input with value. pad has (before, after) pairs, starting from the last axis. A negative amount cuts.
aclnnStatus aclnnConstantPadNdGetWorkspaceSize(const aclTensor* input, const aclIntArray* pad, const aclScalar* value,
                                               aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnConstantPadNd(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_CONSTANT_PAD_ND_H_
