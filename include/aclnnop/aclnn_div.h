// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_DIV_H_
#define TOLERA_ACLNNOP_ACLNN_DIV_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// self / other. Integers and bool are divided in f32.
aclnnStatus aclnnDivGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnDiv(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// self / other. Integers and bool are divided in f32. The result replaces the first argument.
aclnnStatus aclnnInplaceDivGetWorkspaceSize(aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                            aclOpExecutor** executor);
aclnnStatus aclnnInplaceDiv(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// self / other. Integers and bool are divided in f32.
aclnnStatus aclnnDivsGetWorkspaceSize(const aclTensor* self, const aclScalar* other, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnDivs(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// self / other. Integers and bool are divided in f32. The result replaces the first argument.
aclnnStatus aclnnInplaceDivsGetWorkspaceSize(aclTensor* self, const aclScalar* other, uint64_t* workspaceSize,
                                             aclOpExecutor** executor);
aclnnStatus aclnnInplaceDivs(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// div, trunc_divide or floor_divide, as rounding_mode says.
aclnnStatus aclnnDivModGetWorkspaceSize(const aclTensor* input, const aclTensor* other, int roundingMode,
                                        aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnDivMod(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_DIV_H_
