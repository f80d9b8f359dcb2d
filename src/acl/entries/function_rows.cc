// The rows of table.h for element-wise functions, and for what fills a tensor.
#include "acl/entries/adapters.h"
#include "acl/entries/table.h"

namespace tolera::acl {
namespace {

constexpr Row kFunctionRows[] = {
    {.op = "exp", .c_entries = {{"aclnnExp", "aclnn_exp.h"}, {"aclnnInplaceExp", "aclnn_exp.h", kInPlace}}},
    {.op = "log", .c_entries = {{"aclnnLog", "aclnn_log.h"}, {"aclnnInplaceLog", "aclnn_log.h", kInPlace}}},
    {.op = "sin", .c_entries = {{"aclnnSin", "aclnn_sin.h"}, {"aclnnInplaceSin", "aclnn_sin.h", kInPlace}}},
    {.op = "cos", .c_entries = {{"aclnnCos", "aclnn_cos.h"}, {"aclnnInplaceCos", "aclnn_cos.h", kInPlace}}},
    {.op = "tan", .c_entries = {{"aclnnTan", "aclnn_tan.h"}, {"aclnnInplaceTan", "aclnn_tan.h", kInPlace}}},
    {.op = "logaddexp", .c_entries = {{"aclnnLogAddExp", "aclnn_logaddexp.h"}}},
    {.op = "logaddexp2", .c_entries = {{"aclnnLogAddExp2", "aclnn_logaddexp2.h"}}},
    {.op = "pow",
     .c_entries = {listing("aclnnPowTensorScalar", "aclnn_pow.h", "input, const aclScalar* exponent, out"),
                   listing("aclnnPowScalarTensor", "aclnn_pow.h", "const aclScalar* input, exponent, out"),
                   {"aclnnPowTensorTensor", "aclnn_pow_tensor_tensor.h"},
                   {"aclnnInplacePowTensorTensor", "aclnn_pow_tensor_tensor.h", kInPlace}}},
    {.op = "round",
     .c_entries = {listing("aclnnRound", "aclnn_round.h", "input, out"), {"aclnnRoundDecimals", "aclnn_round.h"}}},
    {.op = "rsub", .c_entries = {{"aclnnRsubs", "aclnn_rsub.h", kScalarOther}}},
    {.op = "trunc_divide"},
    {.op = "divide", .c_entries = {listing("aclnnDivMod", "aclnn_div.h", "input, other, int rounding_mode, out")}},
    {.op = "fmod", .c_entries = {{"aclnnFmodTensor", "aclnn_fmod_tensor.h"}}},
    {.op = "remainder", .c_entries = {{"aclnnRemainderTensorTensor", "aclnn_remainder.h"}}},
    {.op = "gcd", .dtypes = kAllDTypes - DTypeSet{DType::kI8, DType::kI16}, .c_entries = {{"aclnnGcd", "aclnn_gcd.h"}}},
    {.op = "relu", .c_entries = {{"aclnnRelu", "aclnn_relu.h", kAnyOutput}}},
    {.op = "leaky_relu",
     .c_entries = {listing("aclnnLeakyRelu", "aclnn_leaky_relu.h", "input, const aclScalar* negative_slope, out")}},
    {.op = "gelu",
     .c_entries = {listing("aclnnGelu", "aclnn_gelu.h", "input, out"), {"aclnnGeluV2", "aclnn_gelu_v2.h"}}},
    {.op = "elu",
     .c_entries = {listing(
         "aclnnElu", "aclnn_elu.h",
         "input, const aclScalar* alpha, const aclScalar* scale, const aclScalar* input_scale, out")}},
    {.op = "softplus",
     .c_entries = {listing("aclnnSoftplus", "aclnn_softplus.h",
                           "input, const aclScalar* beta, const aclScalar* threshold, out")}},
    {.op = "swiglu", .c_entries = {{"aclnnSwiGlu", "aclnn_swi_glu.h"}}},
    {.op = "geglu", .c_entries = {{"aclnnGeGluV3", "aclnn_geglu.h"}}},
    {.op = "threshold", .c_entries = {{"aclnnInplaceThreshold", "aclnn_threshold.h", kInPlace}}},
    {.op = "clamp",
     .c_entries = {listing("aclnnClamp", "aclnn_clamp.h", "input, const aclScalar* min, const aclScalar* max, out"),
                   {"aclnnClampTensor", "aclnn_clamp.h"}}},
    {.op = "clamp_min",
     .c_entries = {{"aclnnClampMin", "aclnn_clamp.h", kScalarOther}, {"aclnnClampMinTensor", "aclnn_clamp.h"}}},
    {.op = "clamp_max",
     .c_entries = {{"aclnnClampMax", "aclnn_clamp.h", kScalarOther},
                   {"aclnnInplaceClampMax", "aclnn_clamp.h", kScalarOther | kInPlace},
                   {"aclnnClampMaxTensor", "aclnn_clamp.h"}}},
    {.op = "ones", .c_entries = {adapted("aclnnInplaceOne", "aclnn_ones.h", kOnesInPlace)}},
    {.op = "eye",
     .c_entries = {listing("aclnnEye", "aclnn_eye.h", "n, m, out")},
     .refused = {kEarlyBF16, {kA2, DTypeSet{DType::kF64, DType::kU16}}}},
    {.op = "arange", .c_entries = {listing("aclnnArange", "aclnn_arange.h", "start, end, step, out")}},
    {.op = "linspace", .c_entries = {listing("aclnnLinspace", "aclnn_linspace.h", "start, end, steps, out")}},
    {.op = "uniform",
     .c_entries = {listing("aclnnInplaceUniform", "aclnn_uniform.h",
                           "self, low, high, uint64_t seed, uint64_t offset")}},
    {.op = "normal",
     .c_entries = {listing("aclnnInplaceNormal", "aclnn_normal.h", "self, float mean, float std, seed, offset"),
                   listing("aclnnNormalFloatFloat", "aclnn_normal_out.h",
                           "float mean, float std, seed, offset, self")}},
    {.op = "bernoulli", .c_entries = {adapted("aclnnBernoulliTensor", "aclnn_bernoulli.h", kBroadcastBernoulli)}},
};

}  // namespace

std::span<const Row> function_rows() { return kFunctionRows; }

}  // namespace tolera::acl
