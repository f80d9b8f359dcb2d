// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_REFLECTION_PAD1D_H_
#define TOLERA_ACLNNOP_ACLNN_REFLECTION_PAD1D_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Extends the last axis by (left, right), mirroring about its end elements without repeating them.
aclnnStatus aclnnReflectionPad1dGetWorkspaceSize(const aclTensor* input, const aclIntArray* padding, aclTensor* out,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnReflectionPad1d(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_REFLECTION_PAD1D_H_
