// The rows of table.h for operators that see indices: reductions, layouts, products and the layers of models.
#include "acl/entries/adapters.h"
#include "acl/entries/table.h"

namespace tolera::acl {
namespace {

constexpr std::string_view kAttentionParameters =
    "query, key, value, pse_shift, const aclTensor* attenMask, const aclIntArray* actualSeqLengths, "
    "const aclIntArray* actualSeqLengthsKv, const aclTensor* deqScale1, const aclTensor* quantScale1, "
    "const aclTensor* deqScale2, const aclTensor* quantScale2, const aclTensor* quantOffset2, "
    "const aclTensor* antiquantScale, const aclTensor* antiquantOffset, const aclTensor* blockTable, "
    "const aclTensor* queryPaddingSize, const aclTensor* kvPaddingSize, const aclTensor* keyAntiquantScale, "
    "const aclTensor* keyAntiquantOffset, const aclTensor* valueAntiquantScale, "
    "const aclTensor* valueAntiquantOffset, const aclTensor* keySharedPrefix, const aclTensor* valueSharedPrefix, "
    "const aclIntArray* actualSharedPrefixLen, num_heads, scale, pre_tokens, next_tokens, char* input_layout, "
    "num_key_value_heads, int64_t sparseMode=0, inner_precise, int64_t blockSize=0, int64_t antiquantMode=0, "
    "bool softmaxLseFlag=0, int64_t keyAntiquantMode=0, int64_t valueAntiquantMode=0, out, aclTensor* softmaxLse";

constexpr Row kModelRows[] = {
    {.op = "prod",
     .c_entries = {listing("aclnnProd", "aclnn_prod.h", "input, dtype, out"), {"aclnnProdDim", "aclnn_prod.h"}}},
    {.op = "nansum", .c_entries = {{"aclnnReduceNansum", "aclnn_reduce_nansum.h"}}},
    {.op = "cumprod",
     .c_entries = {listing("aclnnCumprod", "aclnn_cumprod.h", "input, const aclScalar* dim, dtype, out")}},
    {.op = "sort",
     .c_entries = {listing("aclnnSort", "aclnn_sort.h", "input, stable, dim, descending, values, indices")}},
    {.op = "argsort", .c_entries = {listing("aclnnArgsort", "aclnn_argsort.h", "input, dim, descending, out")}},
    {.op = "softmax", .c_entries = {listing("aclnnSoftmax", "aclnn_softmax.h", "input, dim, out")}},
    {.op = "softmax_cross_entropy",
     .c_entries = {{"aclnnSoftmaxCrossEntropyWithLogits", "aclnn_softmax_cross_entropy_with_logits.h"}}},
    {.op = "rms_norm", .c_entries = {adapted("aclnnRmsNorm", "aclnn_rms_norm.h", kRmsNormByWeight)}},
    {.op = "group_norm",
     .c_entries = {adapted("aclnnGroupNorm", "aclnn_group_norm.h", kGroupNormWithSizes, {}, kUnaligned)}},
    {.op = "index_select",
     .c_entries = {{"aclnnIndexSelect", "aclnn_index_select.h"}, adapted("aclnnGatherV2", "aclnn_gather_v2.h", kTake)}},
    {.op = "index_copy"},
    {.op = "index_copy_", .c_entries = {{"aclnnInplaceIndexCopy", "aclnn_index_copy.h"}}},
    {.op = "index_fill",
     .c_entries = {adapted("aclnnInplaceIndexFillTensor", "aclnn_index_fill_tensor.h", kFillListedSlices)}},
    {.op = "flatten", .c_entries = {adapted("aclnnFlatten", "aclnn_flatten.h", kFlattenToMatrix)}},
    {.op = "repeat_interleave", .c_entries = {{"aclnnRepeatInterleaveIntWithDim", "aclnn_repeat_interleave.h"}}},
    {.op = "triu", .c_entries = {{"aclnnTriu", "aclnn_triu.h"}, {"aclnnInplaceTriu", "aclnn_triu.h", kInPlace}}},
    {.op = "pad"},
    {.op = "matmul",
     .c_entries = {listing("aclnnMatmul", "aclnn_matmul.h", "input, other, out, int8_t cubeMathType", kBlockedWeights),
                   adapted("aclnnTransMatmulWeight", "aclnn_trans_matmul_weight.h", kKeepWeight, {}, kBlockedWeights)}},
    {.op = "mm",
     .c_entries = {listing("aclnnMm", "aclnn_mm.h", "input, mat2, out, int8_t cubeMathType", kBlockedWeights)}},
    {.op = "bmm",
     .c_entries = {listing("aclnnBatchMatMul", "aclnn_batch_matmul.h", "input, mat2, out, int8_t cubeMathType",
                           kBlockedWeights)}},
    {.op = "mv",
     .c_entries = {listing("aclnnMv", "aclnn_mv.h", "input, vec, out, int8_t cubeMathType", kBlockedWeights)}},
    {.op = "einsum", .c_entries = {listing("aclnnEinsum", "aclnn_einsum.h", "operands, equation, out")}},
    {.op = "weight_quant_matmul",
     .c_entries = {adapted("aclnnWeightQuantBatchMatmulV2", "aclnn_weight_quant_batch_matmul_v2.h", kQuantizedProduct,
                           "x, weight, antiquant_scale, antiquant_offset, const aclTensor* quantScale, const "
                           "aclTensor* quantOffset, const aclTensor* bias, int antiquant_group_size, y")}},
    // llama.cpp declares it itself, with these very types.
    {.op = "rotary_embedding",
     .c_entries = {{"aclnnRotaryPositionEmbedding", "aclnn_rotary_position_embedding.h", kConstOutput}}},
    {.op = "scaled_dot_product_attention",
     .c_entries = {adapted("aclnnFusedInferAttentionScoreV2", "aclnn_fused_infer_attention_score_v2.h",
                           kAttentionByTokens, kAttentionParameters)}},
    {.op = "convolution",
     .c_entries = {listing("aclnnConvolution", "aclnn_convolution.h",
                           "input, weight, bias, stride, padding, dilation, transposed, output_padding, groups, out, "
                           "int8_t cubeMathType")}},
    {.op = "unfold", .c_entries = {{"aclnnIm2col", "aclnn_im2col.h"}}},
    {.op = "max_pool2d",
     .c_entries = {adapted("aclnnMaxPool", "aclnn_max_pool.h", kMaxPoolWithPads,
                           "input, kernel_shape, strides, int64_t autoPad=0, pads, dilations, ceil_mode, out")}},
    {.op = "avg_pool2d",
     .c_entries = {listing("aclnnAvgPool2d", "aclnn_avgpool2d.h",
                           "input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override, "
                           "int8_t cubeMathType, out")}},
    {.op = "upsample_nearest2d", .c_entries = {{"aclnnUpsampleNearest2d", "aclnn_upsample_nearest_2d.h"}}},
    {.op = "qr", .c_entries = {{"aclnnLinalgQr", "aclnn_linalg_qr.h"}}},
    {.op = "cross", .c_entries = {{"aclnnLinalgCross", "aclnn_linalg_cross.h"}}},
};

}  // namespace

std::span<const Row> model_rows() { return kModelRows; }

}  // namespace tolera::acl
