// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_FUSED_INFER_ATTENTION_SCORE_V2_H_
#define TOLERA_ACLNNOP_ACLNN_FUSED_INFER_ATTENTION_SCORE_V2_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// softmax(scale * query * key^T + pseShift) * value, for [batch, tokens, heads, features]: inputLayout must be "BSND".
// key and value each list one tensor. numKeyValueHeads 0 means numHeads. A query with no key left gives zeros.
// preTokens and nextTokens must be at least 65535, and innerPrecise 0 or 2. pseShift may be null. attenMask must be
// null. actualSeqLengths must be null. actualSeqLengthsKv must be null. deqScale1 must be null. quantScale1 must be
// null. deqScale2 must be null. quantScale2 must be null. quantOffset2 must be null. antiquantScale must be null.
// antiquantOffset must be null. blockTable must be null. queryPaddingSize must be null. kvPaddingSize must be null.
// keyAntiquantScale must be null. keyAntiquantOffset must be null. valueAntiquantScale must be null.
// valueAntiquantOffset must be null. keySharedPrefix must be null. valueSharedPrefix must be null.
// actualSharedPrefixLen must be null. sparseMode must be 0. blockSize must be 0. antiquantMode must be 0.
// softmaxLseFlag must be 0. keyAntiquantMode must be 0. valueAntiquantMode must be 0. softmaxLse must be null.
aclnnStatus aclnnFusedInferAttentionScoreV2GetWorkspaceSize(const aclTensor* query, const aclTensorList* key,
                                                            const aclTensorList* value, const aclTensor* pseShift,
                                                            const aclTensor* attenMask,
                                                            const aclIntArray* actualSeqLengths,
                                                            const aclIntArray* actualSeqLengthsKv,
                                                            const aclTensor* deqScale1, const aclTensor* quantScale1,
                                                            const aclTensor* deqScale2, const aclTensor* quantScale2,
                                                            const aclTensor* quantOffset2,
                                                            const aclTensor* antiquantScale,
                                                            const aclTensor* antiquantOffset,
                                                            const aclTensor* blockTable,
                                                            const aclTensor* queryPaddingSize,
                                                            const aclTensor* kvPaddingSize,
                                                            const aclTensor* keyAntiquantScale,
                                                            const aclTensor* keyAntiquantOffset,
                                                            const aclTensor* valueAntiquantScale,
                                                            const aclTensor* valueAntiquantOffset,
                                                            const aclTensor* keySharedPrefix,
                                                            const aclTensor* valueSharedPrefix,
                                                            const aclIntArray* actualSharedPrefixLen, int64_t numHeads,
                                                            double scale, int64_t preTokens, int64_t nextTokens,
                                                            char* inputLayout, int64_t numKeyValueHeads,
                                                            int64_t sparseMode, int64_t innerPrecise, int64_t blockSize,
                                                            int64_t antiquantMode, bool softmaxLseFlag,
                                                            int64_t keyAntiquantMode, int64_t valueAntiquantMode,
                                                            aclTensor* out, aclTensor* softmaxLse,
                                                            uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnFusedInferAttentionScoreV2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                            aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_FUSED_INFER_ATTENTION_SCORE_V2_H_
