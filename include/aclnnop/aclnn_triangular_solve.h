// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_TRIANGULAR_SOLVE_H_
#define TOLERA_ACLNNOP_ACLNN_TRIANGULAR_SOLVE_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Solves A X = input, or with transpose A^T X = input, in f64. Only the upper or the lower triangle of A counts, and
// with unitriangular its diagonal is ones. cloned_coefficient is a copy of A. A zero on the diagonal gives Inf or NaN.
aclnnStatus aclnnTriangularSolveGetWorkspaceSize(const aclTensor* input, const aclTensor* A, bool upper, bool transpose,
                                                 bool unitriangular, aclTensor* solution, aclTensor* clonedCoefficient,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnTriangularSolve(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_TRIANGULAR_SOLVE_H_
