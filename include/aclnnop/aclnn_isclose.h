// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ISCLOSE_H_
#define TOLERA_ACLNNOP_ACLNN_ISCLOSE_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// True where |self - other| <= atol + rtol * |other| in real arithmetic. An infinity is close only to itself.
aclnnStatus aclnnIsCloseGetWorkspaceSize(const aclTensor* self, const aclTensor* other, double rtol, double atol,
                                         bool equalNan, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor);
aclnnStatus aclnnIsClose(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ISCLOSE_H_
