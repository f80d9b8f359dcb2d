// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_BATCH_MATMUL_H_
#define TOLERA_ACLNNOP_ACLNN_BATCH_MATMUL_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// matmul of [batch, m, k] and [batch, k, n]. Either batch may be 1. cubeMathType is ignored.
aclnnStatus aclnnBatchMatMulGetWorkspaceSize(const aclTensor* input, const aclTensor* mat2, aclTensor* out,
                                             int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnBatchMatMul(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_BATCH_MATMUL_H_
