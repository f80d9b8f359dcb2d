// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_CAT_H_
#define TOLERA_ACLNNOP_ACLNN_CAT_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Joins the tensors along dim. They promote to one dtype, and have the same size on every other axis.
aclnnStatus aclnnCatGetWorkspaceSize(const aclTensorList* tensors, int64_t dim, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor);
aclnnStatus aclnnCat(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_CAT_H_
