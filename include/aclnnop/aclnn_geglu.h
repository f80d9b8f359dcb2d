// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_GEGLU_H_
#define TOLERA_ACLNNOP_ACLNN_GEGLU_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Halves input along dim, and gives gelu of one half times the other. gate gets the gelu, which is of the first half
// with activate_left. approximate is numbered as in gelu; llama.cpp means the reverse, and which a chip takes is
// unknown. gate may be null.
aclnnStatus aclnnGeGluV3GetWorkspaceSize(const aclTensor* input, int64_t dim, int64_t approximate, bool activateLeft,
                                         aclTensor* out, aclTensor* gate, uint64_t* workspaceSize,
                                         aclOpExecutor** executor);
aclnnStatus aclnnGeGluV3(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_GEGLU_H_
