// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_EXPAND_H_
#define TOLERA_ACLNNOP_ACLNN_EXPAND_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// A copy of self broadcast to size, in which -1 keeps a dimension.
aclnnStatus aclnnExpandGetWorkspaceSize(const aclTensor* self, const aclIntArray* size, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnExpand(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_EXPAND_H_
