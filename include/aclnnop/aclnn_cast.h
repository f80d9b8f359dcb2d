// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_CAST_H_
#define TOLERA_ACLNNOP_ACLNN_CAST_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Converts to dtype. Floats round to nearest even, and to f8e4m3fn they saturate at 448. To an integer they truncate
// and saturate, and NaN gives 0.
aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor* self, aclDataType dtype, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor);
aclnnStatus aclnnCast(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_CAST_H_
