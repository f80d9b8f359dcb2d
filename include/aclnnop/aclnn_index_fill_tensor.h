// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_INDEX_FILL_TENSOR_H_
#define TOLERA_ACLNNOP_ACLNN_INDEX_FILL_TENSOR_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Sets the slices of self along dim that the host array index lists to value. An index that is negative or too large is
// an error.
aclnnStatus aclnnInplaceIndexFillTensorGetWorkspaceSize(aclTensor* self, int64_t dim, const aclIntArray* index,
                                                        const aclScalar* value, uint64_t* workspaceSize,
                                                        aclOpExecutor** executor);
aclnnStatus aclnnInplaceIndexFillTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                        aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_INDEX_FILL_TENSOR_H_
