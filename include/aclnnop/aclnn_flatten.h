// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_FLATTEN_H_
#define TOLERA_ACLNNOP_ACLNN_FLATTEN_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Copies input in row-major order to a matrix, whose rows count the axes before axis.
aclnnStatus aclnnFlattenGetWorkspaceSize(const aclTensor* input, int64_t axis, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor);
aclnnStatus aclnnFlatten(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_FLATTEN_H_
