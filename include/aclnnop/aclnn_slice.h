// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_SLICE_H_
#define TOLERA_ACLNNOP_ACLNN_SLICE_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// A copy of [start:end:step] along dim, as Python reads that. step is at least 1.
aclnnStatus aclnnSliceGetWorkspaceSize(const aclTensor* input, int64_t dim, int64_t start, int64_t end, int64_t step,
                                       aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnSlice(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_SLICE_H_
