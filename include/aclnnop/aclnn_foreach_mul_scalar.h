// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_FOREACH_MUL_SCALAR_H_
#define TOLERA_ACLNNOP_ACLNN_FOREACH_MUL_SCALAR_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Multiplies each tensor of x by scalar, a tensor of one element, into the matching tensor of out.
aclnnStatus aclnnForeachMulScalarGetWorkspaceSize(const aclTensorList* x, const aclTensor* scalar,
                                                  const aclTensorList* out, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor);
aclnnStatus aclnnForeachMulScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_FOREACH_MUL_SCALAR_H_
