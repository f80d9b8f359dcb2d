// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_SORT_H_
#define TOLERA_ACLNNOP_ACLNN_SORT_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Sorts along dim; indices gets where each value came from. Equal values always keep their order. NaN counts as the
// largest.
aclnnStatus aclnnSortGetWorkspaceSize(const aclTensor* input, bool stable, int64_t dim, bool descending,
                                      aclTensor* values, aclTensor* indices, uint64_t* workspaceSize,
                                      aclOpExecutor** executor);
aclnnStatus aclnnSort(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_SORT_H_
