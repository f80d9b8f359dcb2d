// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_PROD_H_
#define TOLERA_ACLNNOP_ACLNN_PROD_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The product along dim, or of all elements, after converting to dtype. Floats multiply in f64 and round once; integers
// wrap.
aclnnStatus aclnnProdGetWorkspaceSize(const aclTensor* input, aclDataType dtype, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnProd(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// The product along dim, or of all elements, after converting to dtype. Floats multiply in f64 and round once; integers
// wrap.
aclnnStatus aclnnProdDimGetWorkspaceSize(const aclTensor* input, int64_t dim, bool keepdim, aclDataType dtype,
                                         aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnProdDim(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_PROD_H_
