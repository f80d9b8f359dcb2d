// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ARANGE_H_
#define TOLERA_ACLNNOP_ACLNN_ARANGE_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// start + i * step, for as long as that is short of end. Without end, it counts from 0 to start. It is computed in i64
// for integers and otherwise in f64; the default dtypes are i64 and f32. out may have any shape with as many elements.
aclnnStatus aclnnArangeGetWorkspaceSize(const aclScalar* start, const aclScalar* end, const aclScalar* step,
                                        aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnArange(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ARANGE_H_
