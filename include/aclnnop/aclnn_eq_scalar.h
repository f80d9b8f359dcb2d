// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_EQ_SCALAR_H_
#define TOLERA_ACLNNOP_ACLNN_EQ_SCALAR_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// True where self == other. NaN equals nothing.
aclnnStatus aclnnEqScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnEqScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// True where self == other. NaN equals nothing. The result replaces the first argument.
aclnnStatus aclnnInplaceEqScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
aclnnStatus aclnnInplaceEqScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_EQ_SCALAR_H_
