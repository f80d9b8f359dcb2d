// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_UPSAMPLE_NEAREST_2D_H_
#define TOLERA_ACLNNOP_ACLNN_UPSAMPLE_NEAREST_2D_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Resizes the last two axes to output_size. Position p reads position floor(p * old size / new size), computed exactly.
aclnnStatus aclnnUpsampleNearest2dGetWorkspaceSize(const aclTensor* input, const aclIntArray* outputSize,
                                                   aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnUpsampleNearest2d(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_UPSAMPLE_NEAREST_2D_H_
