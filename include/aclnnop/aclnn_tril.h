// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_TRIL_H_
#define TOLERA_ACLNNOP_ACLNN_TRIL_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// In the last two axes, keeps the elements with column - row <= diagonal, and has zeros elsewhere.
aclnnStatus aclnnTrilGetWorkspaceSize(const aclTensor* input, int64_t diagonal, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor);
aclnnStatus aclnnTril(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_TRIL_H_
