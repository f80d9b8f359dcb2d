// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_CUMSUM_H_
#define TOLERA_ACLNNOP_ACLNN_CUMSUM_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The running sum along dim, after converting to dtype. Floats add up in f64; integers wrap.
aclnnStatus aclnnCumsumGetWorkspaceSize(const aclTensor* input, int64_t dim, aclDataType dtype, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnCumsum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_CUMSUM_H_
