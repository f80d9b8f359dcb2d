// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_REPEAT_H_
#define TOLERA_ACLNNOP_ACLNN_REPEAT_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The whole tensor, repeats[i] times along axis i: a b becomes a b a b.
aclnnStatus aclnnRepeatGetWorkspaceSize(const aclTensor* input, const aclIntArray* repeats, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnRepeat(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_REPEAT_H_
