// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_TRANS_MATMUL_WEIGHT_H_
#define TOLERA_ACLNNOP_ACLNN_TRANS_MATMUL_WEIGHT_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Does nothing, which is right: a chip rearranges the weight into blocks that only its products read, and here those
// read an operand of ACL_FORMAT_FRACTAL_NZ by its strides.
aclnnStatus aclnnTransMatmulWeightGetWorkspaceSize(aclTensor* weight, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor);
aclnnStatus aclnnTransMatmulWeight(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream);

// The number of elements that a weight of this shape takes after aclnnTransMatmulWeight: its own.
aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* shape, aclDataType dtype, uint64_t* size);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_TRANS_MATMUL_WEIGHT_H_
