// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_LOGADDEXP_H_
#define TOLERA_ACLNNOP_ACLNN_LOGADDEXP_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// log(exp(input) + exp(other)), without overflow.
aclnnStatus aclnnLogAddExpGetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnLogAddExp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_LOGADDEXP_H_
