// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_SIGNBIT_H_
#define TOLERA_ACLNNOP_ACLNN_SIGNBIT_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// True where the sign bit is set, as it is in -0.
aclnnStatus aclnnSignbitGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor);
aclnnStatus aclnnSignbit(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_SIGNBIT_H_
