// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_POW_TENSOR_TENSOR_H_
#define TOLERA_ACLNNOP_ACLNN_POW_TENSOR_TENSOR_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// input to the power exponent. Integers wrap, and to a negative power give 0 unless input is 1 or -1. With a floating
// out they are computed as floats, and with an out in f64 everything is computed in f64.
aclnnStatus aclnnPowTensorTensorGetWorkspaceSize(const aclTensor* input, const aclTensor* exponent, aclTensor* out,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnPowTensorTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// input to the power exponent. Integers wrap, and to a negative power give 0 unless input is 1 or -1. With a floating
// out they are computed as floats, and with an out in f64 everything is computed in f64. The result replaces the first
// argument.
aclnnStatus aclnnInplacePowTensorTensorGetWorkspaceSize(aclTensor* input, const aclTensor* exponent,
                                                        uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplacePowTensorTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                        aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_POW_TENSOR_TENSOR_H_
