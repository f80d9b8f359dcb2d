// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_EINSUM_H_
#define TOLERA_ACLNNOP_ACLNN_EINSUM_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Einstein summation, with "...", repeated labels, broadcasting and an implicit result as in NumPy. The operands are
// multiplied from left to right.
aclnnStatus aclnnEinsumGetWorkspaceSize(const aclTensorList* operands, const char* equation, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnEinsum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_EINSUM_H_
