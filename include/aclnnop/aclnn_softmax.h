// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_SOFTMAX_H_
#define TOLERA_ACLNNOP_ACLNN_SOFTMAX_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// exp(input - its maximum), divided by its sum along dim, after converting to dtype. A row that is all -Inf, or that
// holds NaN or +Inf, gives NaN.
aclnnStatus aclnnSoftmaxGetWorkspaceSize(const aclTensor* input, int64_t dim, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor);
aclnnStatus aclnnSoftmax(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_SOFTMAX_H_
