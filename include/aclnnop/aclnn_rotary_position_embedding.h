// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ROTARY_POSITION_EMBEDDING_H_
#define TOLERA_ACLNNOP_ACLNN_ROTARY_POSITION_EMBEDDING_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// input * cos + turned(input) * sin along the last axis, where a pair (a, b) turns into (-b, a). Mode "half" pairs the
// two halves, and "interleave" pairs neighbours. A chip has two more modes, whose formulas are unknown.
aclnnStatus aclnnRotaryPositionEmbeddingGetWorkspaceSize(const aclTensor* input, const aclTensor* cos,
                                                         const aclTensor* sin, int64_t mode, const aclTensor* out,
                                                         uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnRotaryPositionEmbedding(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                         aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ROTARY_POSITION_EMBEDDING_H_
