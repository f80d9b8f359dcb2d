// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_LINSPACE_H_
#define TOLERA_ACLNNOP_ACLNN_LINSPACE_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// steps evenly spaced values from start to end, both included; one step gives start. They are computed in f64 and cast,
// by default to f32.
aclnnStatus aclnnLinspaceGetWorkspaceSize(const aclScalar* start, const aclScalar* end, int64_t steps, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnLinspace(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_LINSPACE_H_
