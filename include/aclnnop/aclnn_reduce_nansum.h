// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_REDUCE_NANSUM_H_
#define TOLERA_ACLNNOP_ACLNN_REDUCE_NANSUM_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// reduce_sum, with NaN counted as 0.
aclnnStatus aclnnReduceNansumGetWorkspaceSize(const aclTensor* input, const aclIntArray* dim, bool keepdim,
                                              aclDataType dtype, aclTensor* out, uint64_t* workspaceSize,
                                              aclOpExecutor** executor);
aclnnStatus aclnnReduceNansum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_REDUCE_NANSUM_H_
