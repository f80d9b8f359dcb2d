// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ELU_H_
#define TOLERA_ACLNNOP_ACLNN_ELU_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// scale * input where input is over 0, and elsewhere alpha * scale * (exp(input_scale * input) - 1).
aclnnStatus aclnnEluGetWorkspaceSize(const aclTensor* input, const aclScalar* alpha, const aclScalar* scale,
                                     const aclScalar* inputScale, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor);
aclnnStatus aclnnElu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ELU_H_
