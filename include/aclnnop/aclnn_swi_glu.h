// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_SWI_GLU_H_
#define TOLERA_ACLNNOP_ACLNN_SWI_GLU_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Halves input along dim, and gives silu of the first half times the second.
aclnnStatus aclnnSwiGluGetWorkspaceSize(const aclTensor* input, int64_t dim, aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor);
aclnnStatus aclnnSwiGlu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_SWI_GLU_H_
