// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_DATA_COMPARE_H_
#define TOLERA_ACLNNOP_ACLNN_DATA_COMPARE_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Counts where |x1 - x2| > atol + rtol * |x2| in f32. Beware: a NaN, or an infinite x2, never counts.
aclnnStatus aclnnDataCompareGetWorkspaceSize(const aclTensor* x1, const aclTensor* x2, double atol, double rtol,
                                             const aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnDataCompare(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_DATA_COMPARE_H_
