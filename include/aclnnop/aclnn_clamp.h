// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_CLAMP_H_
#define TOLERA_ACLNNOP_ACLNN_CLAMP_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// minimum(maximum(input, min), max). One bound may be left out. An integer scalar must fit the dtype. min may be null.
// max may be null.
aclnnStatus aclnnClampGetWorkspaceSize(const aclTensor* input, const aclScalar* min, const aclScalar* max,
                                       aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnClamp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// minimum(maximum(input, min), max). One bound may be left out. An integer scalar must fit the dtype. min may be null.
// max may be null.
aclnnStatus aclnnClampTensorGetWorkspaceSize(const aclTensor* input, const aclTensor* min, const aclTensor* max,
                                             aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnClampTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// maximum(input, min). An integer scalar must fit the dtype.
aclnnStatus aclnnClampMinGetWorkspaceSize(const aclTensor* input, const aclScalar* min, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnClampMin(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// maximum(input, min). An integer scalar must fit the dtype.
aclnnStatus aclnnClampMinTensorGetWorkspaceSize(const aclTensor* input, const aclTensor* min, aclTensor* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnClampMinTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// minimum(input, max). An integer scalar must fit the dtype.
aclnnStatus aclnnClampMaxGetWorkspaceSize(const aclTensor* input, const aclScalar* max, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnClampMax(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// minimum(input, max). An integer scalar must fit the dtype. The result replaces the first argument.
aclnnStatus aclnnInplaceClampMaxGetWorkspaceSize(aclTensor* input, const aclScalar* max, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
aclnnStatus aclnnInplaceClampMax(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// minimum(input, max). An integer scalar must fit the dtype.
aclnnStatus aclnnClampMaxTensorGetWorkspaceSize(const aclTensor* input, const aclTensor* max, aclTensor* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnClampMaxTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_CLAMP_H_
