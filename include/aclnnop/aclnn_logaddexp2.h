// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_LOGADDEXP2_H_
#define TOLERA_ACLNNOP_ACLNN_LOGADDEXP2_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// log2(exp2(input) + exp2(other)), without overflow.
aclnnStatus aclnnLogAddExp2GetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnLogAddExp2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_LOGADDEXP2_H_
