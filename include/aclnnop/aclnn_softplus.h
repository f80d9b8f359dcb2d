// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_SOFTPLUS_H_
#define TOLERA_ACLNNOP_ACLNN_SOFTPLUS_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// log(1 + exp(beta * input)) / beta, but input itself where beta * input is over threshold.
aclnnStatus aclnnSoftplusGetWorkspaceSize(const aclTensor* input, const aclScalar* beta, const aclScalar* threshold,
                                          aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnSoftplus(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_SOFTPLUS_H_
