// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_POW_H_
#define TOLERA_ACLNNOP_ACLNN_POW_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// input to the power exponent. Integers wrap, and to a negative power give 0 unless input is 1 or -1. With a floating
// out they are computed as floats, and with an out in f64 everything is computed in f64.
aclnnStatus aclnnPowTensorScalarGetWorkspaceSize(const aclTensor* input, const aclScalar* exponent, aclTensor* out,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnPowTensorScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// input to the power exponent. Integers wrap, and to a negative power give 0 unless input is 1 or -1. With a floating
// out they are computed as floats, and with an out in f64 everything is computed in f64.
aclnnStatus aclnnPowScalarTensorGetWorkspaceSize(const aclScalar* input, const aclTensor* exponent, aclTensor* out,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnPowScalarTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_POW_H_
