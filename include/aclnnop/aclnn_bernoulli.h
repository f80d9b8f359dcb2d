// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_BERNOULLI_H_
#define TOLERA_ACLNNOP_ACLNN_BERNOULLI_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// 1 with the given probability, and otherwise 0. self gives only the shape, to which probability broadcasts.
aclnnStatus aclnnBernoulliTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* probability, int64_t seed,
                                                 int64_t offset, aclTensor* out, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
aclnnStatus aclnnBernoulliTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_BERNOULLI_H_
