// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_MATMUL_H_
#define TOLERA_ACLNNOP_ACLNN_MATMUL_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The matrix product over the last two axes; the others broadcast. A vector counts as a row on the left and as a column
// on the right. f16 and bf16 add up in f32; integers wrap. cubeMathType is ignored.
aclnnStatus aclnnMatmulGetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                        int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnMatmul(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_MATMUL_H_
