// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_LINALG_QR_H_
#define TOLERA_ACLNNOP_ACLNN_LINALG_QR_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Factors [m, n] into q with orthonormal columns and an upper triangular r, by Householder reflections with LAPACK's
// signs, in f64. With k = min(m, n), "reduced" gives [m, k] and [k, n], "complete" [m, m] and [m, n], and "r" [0] and
// [k, n].
aclnnStatus aclnnLinalgQrGetWorkspaceSize(const aclTensor* input, int64_t mode, aclTensor* q, aclTensor* r,
                                          uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnLinalgQr(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_LINALG_QR_H_
