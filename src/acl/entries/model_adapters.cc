// The adapters of the layers of models.
#include <algorithm>

#include "acl/entries/adapters.h"
#include "core/layout.h"
#include "ops/elementwise.h"
#include "ops/half_bytes.h"
#include "ops/lowering.h"
#include "ops/registry.h"

namespace tolera::acl {
namespace {

using namespace ops;

void normalize_by_weight(const Call& call, const Types& /*types*/, Lowering& steps) {
  const TensorRef x = tensor_named(call, "x");
  TensorRef gamma = tensor_named(call, "gamma");
  while (gamma.shape.size() > 1 && gamma.shape[0] == 1) gamma = gamma.split(0, {});
  const Dims rows = front_dims(x.shape, std::max(x.shape.size() - gamma.shape.size(), 0));
  TensorRef rstd = tensor_named(call, "rstd");
  const bool is_flat =
      rstd.is_given() && is_dense(rstd.shape, rstd.strides) && element_count(rstd.shape) == element_count(rows);
  if (is_flat) rstd = rstd.viewed_as(rows);
  steps.apply(built_in_op("rms_norm"),
              {x, gamma.shape, gamma, Scalar(call.attributes<double>()), tensor_named(call, "y"), rstd});
}

void normalize_groups(const Call& call, const Types& /*types*/, Lowering& steps) {
  struct Sizes {
    int64_t n, c, hw, groups;
    double epsilon;
  };
  require_rank(call, "x", 2);
  const auto sizes = call.attributes<Sizes>();
  const Dims& shape = call.shape_of("x");
  const Dims own{shape[0], shape[1], element_count(back_dims(shape, shape.size() - 2))};
  const Dims given{sizes.n, sizes.c, sizes.hw};
  call.require(own == given, "n, c and hw are {}, but x {} has {}", given, shape, own);
  steps.apply(built_in_op("group_norm"), {tensor_named(call, "x"), Scalar(sizes.groups), tensor_named(call, "gamma"),
                                          tensor_named(call, "beta"), Scalar(sizes.epsilon), tensor_named(call, "out"),
                                          tensor_named(call, "mean"), tensor_named(call, "rstd")});
}

void pool_with_pads(const Call& call, const Types& /*types*/, Lowering& steps) {
  struct Pooling {
    Ints kernel_shape, strides, pads, dilations;
    int64_t ceil_mode;
  };
  const auto pooling = call.attributes<Pooling>();
  Dims pads = pooling.pads.get();
  if (pads.size() == 4) {
    call.require(std::count(pads.begin(), pads.end(), pads[0]) == 4,
                 "pads is {}; the order of four that differ is unknown", pads);
    pads = {pads[0]};
  }
  steps.apply(built_in_op("max_pool2d"),
              {tensor_named(call, "input"), pooling.kernel_shape.get(), pooling.strides.get(), pads,
               pooling.dilations.get(), Scalar(pooling.ceil_mode != 0), tensor_named(call, "out")});
}

// `facts` are those of kHalfBytes.
TensorRef weights_in(const Call& call, const TensorRef& bytes, const Dims& facts, Lowering& steps) {
  call.require(facts.size() == 5, "weight has rank {}; it must have rank 2", facts.size() / 2);
  const Dims shape = front_dims(facts, 2);
  const Dims strides{shape[0] > 1 ? facts[2] : 0, shape[1] > 1 ? facts[3] : 0};
  const int64_t first = facts[4];
  TensorRef weights = bytes;
  if (strides[0] == 1 && shape[0] % 2 == 0 && strides[1] % 2 == 0 && first == 0) {
    weights.shape = {shape[0] / 2, shape[1]};
    weights.strides = {1, strides[1] / 2};
    return weights;
  }
  weights = unpacked_halves(bytes, steps);
  weights.shape = shape;
  weights.strides = strides;
  weights.offset += first;
  return weights;
}

void multiply_quantized(const Call& call, const Types& /*types*/, Lowering& steps) {
  struct Grouping {
    int64_t group_size;
    Ints half_bytes;
  };
  const auto grouping = call.attributes<Grouping>();
  TensorRef weights = tensor_named(call, "weight");
  if (const Dims facts = grouping.half_bytes.get(); !facts.empty()) {
    weights = weights_in(call, weights, facts, steps);
  } else if (weights.dtype != DType::kI8) {
    call.fail(ErrorKind::kType, "weight is {}; accepted: i8, ACL_INT4", weights.dtype);
  }
  steps.apply(built_in_op("weight_quant_matmul"),
              {tensor_named(call, "x"), weights, tensor_named(call, "antiquant_scale"),
               tensor_named(call, "antiquant_offset"), Scalar(grouping.group_size), tensor_named(call, "y")});
}

// What llama.cpp passes for a window that leaves no token out.
constexpr int64_t kNoWindow = 65535;

void attend_by_tokens(const Call& call, const Types& /*types*/, Lowering& steps) {
  struct Heads {
    int64_t count;
    double scale;
    int64_t pre_tokens;
    int64_t next_tokens;
    Text layout;
    int64_t shared_count;
    int64_t inner_precise;
  };
  const auto heads = call.attributes<Heads>();
  call.require(heads.layout.get() == "BSND", "inputLayout is {:?}; only \"BSND\" is offered", heads.layout.get());
  call.require(std::min(heads.pre_tokens, heads.next_tokens) >= kNoWindow,
               "preTokens and nextTokens must be at least {}: windows are not offered", kNoWindow);
  call.require(heads.inner_precise == 0 || heads.inner_precise == 2, "innerPrecise is {}; only 0 and 2 are offered",
               heads.inner_precise);
  for (const Call::Input& input : call.inputs()) call.require(input.item <= 0, "{} must list one tensor", input.name);
  const auto by_heads = [&](std::string_view name, int64_t count) {
    require_rank(call, name, 4, 4);
    const TensorRef tensor = tensor_named(call, name);
    call.require(tensor.shape[2] == count, "{} is {}, but should have {} heads", name, tensor.shape, count);
    return tensor.swapped(1, 2);
  };
  const int64_t shared = heads.shared_count != 0 ? heads.shared_count : heads.count;
  steps.apply(built_in_op("scaled_dot_product_attention"), {by_heads("query", heads.count),
                                                            by_heads("key", shared),
                                                            by_heads("value", shared),
                                                            tensor_named(call, "pse_shift"),
                                                            {},
                                                            {},
                                                            Scalar(heads.scale),
                                                            Scalar(true),
                                                            by_heads("out", heads.count)});
}

}  // namespace

constexpr OpDef kRmsNormByWeight{
    .name = "rms_norm",
    .doc =
        "y = x * rstd * gamma, where rstd = 1 / sqrt(mean(x^2) + epsilon), over the last axes that gamma covers. A "
        "dense rstd needs only the right number of elements.",
    .params = {tensor("x"), tensor("gamma"), number("epsilon"), output("y"), optional(output("rstd"))},
    .dtypes = kFloats,
    .lower = normalize_by_weight,
};

constexpr OpDef kGroupNormWithSizes{
    .name = "group_norm",
    .doc =
        "Normalises each group of neighbouring channels of x [n, c, ...], which has hw elements for each channel. "
        "gamma and beta are [c]; mean and rstd are [n, groups].",
    .params = {tensor("x"), optional(tensor("gamma")), optional(tensor("beta")), integer("n"), integer("c"),
               integer("hw"), integer("groups"), number("epsilon"), output("out"), optional(output("mean")),
               optional(output("rstd"))},
    .dtypes = kFloats,
    .lower = normalize_groups,
};

constexpr OpDef kMaxPoolWithPads{
    .name = "max_pool2d",
    .doc =
        "The largest element of each window over the last two axes. Four pads must be equal, since their order is "
        "unknown; two are (height, width).",
    .params = {tensor("input"), ints("kernel_shape"), ints("strides"), ints("pads"), ints("dilations"),
               integer("ceil_mode"), output("out")},
    .dtypes = kFloats | kIntegers,
    .lower = pool_with_pads,
};

constexpr OpDef kKeepWeight{
    .name = "matmul",
    .doc =
        "Does nothing, which is right: a chip rearranges the weight into blocks that only its products read, and here "
        "those read an operand of ACL_FORMAT_FRACTAL_NZ by its strides.",
    .params = {output("weight", kFloats)},
    .dtypes = kFloats,
    .lower = [](const Call& call, const Types& /*types*/, Lowering& /*steps*/) { require_rank(call, "weight", 2); },
};

constexpr OpDef kQuantizedProduct{
    .name = "weight_quant_matmul",
    .doc =
        "x [m, k] times (weight + antiquantOffset) * antiquantScale. weight [k, n] is ACL_INT8 or ACL_INT4, whose "
        "shape, strides and offset count half bytes, the low one first. The other two have a row for each "
        "antiquantGroupSize rows of weight; 0 makes one group.",
    .params = {tensor("x"), tensor("weight", kAllDTypes), tensor("antiquant_scale"),
               optional(tensor("antiquant_offset")), integer("antiquant_group_size"), output("y"),
               optional(ints(kHalfBytes))},
    .dtypes = kFloats,
    .lower = multiply_quantized,
};

constexpr OpDef kAttentionByTokens{
    .name = "scaled_dot_product_attention",
    .doc =
        "softmax(scale * query * key^T + pseShift) * value, for [batch, tokens, heads, features]: inputLayout must be "
        "\"BSND\". key and value each list one tensor. numKeyValueHeads 0 means numHeads. A query with no key left "
        "gives zeros. preTokens and nextTokens must be at least 65535, and innerPrecise 0 or 2.",
    .params = {tensor("query"), tensor_list("key"), tensor_list("value"), optional(tensor("pse_shift")),
               integer("num_heads"), number("scale"), integer("pre_tokens"), integer("next_tokens"),
               text("input_layout"), integer("num_key_value_heads"), integer("inner_precise"), output("out")},
    .dtypes = kFloats,
    .lower = attend_by_tokens,
};

}  // namespace tolera::acl
