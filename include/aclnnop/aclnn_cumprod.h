// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_CUMPROD_H_
#define TOLERA_ACLNNOP_ACLNN_CUMPROD_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The running product along dim, after converting to dtype. Floats multiply in f64; integers wrap.
aclnnStatus aclnnCumprodGetWorkspaceSize(const aclTensor* input, const aclScalar* dim, aclDataType dtype,
                                         aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnCumprod(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_CUMPROD_H_
