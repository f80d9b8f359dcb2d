// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_WEIGHT_QUANT_BATCH_MATMUL_V2_H_
#define TOLERA_ACLNNOP_ACLNN_WEIGHT_QUANT_BATCH_MATMUL_V2_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// x [m, k] times (weight + antiquantOffset) * antiquantScale. weight [k, n] is ACL_INT8 or ACL_INT4, whose shape,
// strides and offset count half bytes, the low one first. The other two have a row for each antiquantGroupSize rows of
// weight; 0 makes one group. antiquantOffset may be null. quantScale must be null. quantOffset must be null. bias must
// be null.
aclnnStatus aclnnWeightQuantBatchMatmulV2GetWorkspaceSize(const aclTensor* x, const aclTensor* weight,
                                                          const aclTensor* antiquantScale,
                                                          const aclTensor* antiquantOffset, const aclTensor* quantScale,
                                                          const aclTensor* quantOffset, const aclTensor* bias,
                                                          int antiquantGroupSize, aclTensor* y, uint64_t* workspaceSize,
                                                          aclOpExecutor** executor);
aclnnStatus aclnnWeightQuantBatchMatmulV2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                          aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_WEIGHT_QUANT_BATCH_MATMUL_V2_H_
