// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_MEAN_H_
#define TOLERA_ACLNNOP_ACLNN_MEAN_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The mean along the axes, after converting to dtype. That of no elements is NaN.
aclnnStatus aclnnMeanGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool keepdim, aclDataType dtype,
                                      aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnMean(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_MEAN_H_
