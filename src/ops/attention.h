// Attention, and the rotary embedding.
#pragma once

#include <cmath>

#include "ops/products.h"
#include "ops/rearranging.h"

namespace tolera::ops {

inline Dims rotated_shape(const Call& call) {
  require_rank(call, "input", 1);
  Dims shape = first_shape(call);
  call.require(shape.back() % 2 == 0, "the last axis of input {} must be even", shape);
  for (const Call::Input& factor : call.inputs()) {
    call.require(broadcast_pair(factor.shape(), shape) == shape, "{} {} does not broadcast to input {}", factor.name,
                 factor.shape(), shape);
  }
  return shape;
}

inline constexpr std::string_view kRotaryModes[] = {"half", "interleave"};

inline constexpr OpDef kRotaryEmbedding{
    .name = "rotary_embedding",
    .doc =
        "input * cos + turned(input) * sin along the last axis, where a pair (a, b) turns into (-b, a). Mode \"half\" "
        "pairs the two halves, and \"interleave\" pairs neighbours. A chip has two more modes, whose formulas are "
        "unknown.",
    .loop = Loop::kRows,
    .params = {tensor("input"), tensor("cos"), tensor("sin"), with_default(choice("mode", kRotaryModes), 0),
               output("out", kFloats)},
    .dtypes = kFloats,
    .types = first_dtype,
    .shape = rotated_shape,
    .lower =
        [](const Call& call, const Types& types, Lowering& steps) {
          steps.rows(Math::of(call),
                     {tensor_named(call, "input"), tensor_named(call, "cos"), tensor_named(call, "sin")},
                     {tensor_named(call, "out")}, 1, at_least_f32(types.result));
        },
};

struct AttentionAttributes {
  double dropout_p;
  Flag is_causal;
  MaybeNumber scale;
  Flag enable_gqa;
};

// How many heads of the query share one of the key and the value.
inline int64_t group_size(const Call& call) {
  if (!call.attributes<AttentionAttributes>().enable_gqa) return 1;
  for (const char* name : {"query", "key", "value"}) require_rank(call, name, 3);
  const auto heads = [&](std::string_view name) { return back_dims(call.shape_of(name), 3)[0]; };
  const bool fits = heads("key") > 0 && heads("key") == heads("value") && heads("query") % heads("key") == 0;
  call.require(fits, "{} heads of query do not fall into groups for {} of key and {} of value", heads("query"),
               heads("key"), heads("value"));
  return std::max<int64_t>(heads("query") / heads("key"), 1);
}

// [..., queries, keys]
inline Dims scores_shape(const Call& call) {
  for (const char* name : {"query", "key", "value"}) require_rank(call, name, 2);
  const Dims& query = call.shape_of("query");
  const Dims& key = call.shape_of("key");
  const Dims& value = call.shape_of("value");
  const int64_t group = group_size(call);
  std::optional<Dims> batch = front_dims(query, query.size() - 2);
  for (const Dims& shape : {key, value}) {
    Dims own = front_dims(shape, shape.size() - 2);
    if (group > 1) own.back() *= group;
    if (batch) batch = broadcast_pair(*batch, own);
  }
  const int64_t keys = key[key.size() - 2];
  call.require(batch && query.back() == key.back() && keys == value[value.size() - 2],
               "query {}, key {} and value {} do not fit together", query, key, value);
  return joined_dims(*batch, {query[query.size() - 2], keys});
}

inline Dims attended_shape(const Call& call) {
  const auto attributes = call.attributes<AttentionAttributes>();
  call.require(attributes.dropout_p == 0, "dropout_p is {}; only 0 is offered", attributes.dropout_p);
  Dims shape = scores_shape(call);
  if (const Call::Input* mask = call.find("attn_mask")) {
    call.require(!attributes.is_causal, "it takes attn_mask or is_causal, not both");
    call.require(broadcast_pair(mask->shape(), shape) == shape, "{} {} does not broadcast to the scores {}", mask->name,
                 mask->shape(), shape);
  }
  shape.back() = call.shape_of("value").back();
  return shape;
}

// What is added to the scores.
inline TensorRef additive_mask(const Call& call, const Dims& scores, Lowering& steps) {
  TensorRef mask = tensor_named(call, "attn_mask", 0.0);
  if (call.attributes<AttentionAttributes>().is_causal) mask = triangle_mask(scores, kLe, 0, steps);
  if (mask.dtype != DType::kBool) return mask.broadcast_to(scores);
  const TensorRef amounts = steps.temporary(DType::kF32, mask.shape);
  steps.apply(kWhere, {mask, Scalar(0.0F), Scalar(-INFINITY), amounts});
  return amounts.broadcast_to(scores);
}

inline constexpr OpDef kAttentionWeights{.name = "scaled_dot_product_attention", .kernels_of = "attention_weights"};

// The scores of so many queries at a time stay in the cache, unless that would make too long a plan.
inline constexpr int64_t kScoresAtOnce = int64_t{1} << 21;
inline constexpr int64_t kMostQueryParts = 64;

inline void lower_attention(const Call& call, const Types& types, Lowering& steps) {
  const Dims shape = scores_shape(call);
  TensorRef out = tensor_named(call, "out");
  if (shape.back() == 0) return steps.copy(TensorRef::constant(false), out);
  TensorRef mask = additive_mask(call, shape, steps);
  TensorRef query = tensor_named(call, "query");
  TensorRef key = tensor_named(call, "key");
  TensorRef value = tensor_named(call, "value");
  if (const int64_t group = group_size(call); group > 1) {
    for (TensorRef* shared : {&key, &value}) *shared = shared->with_new_axis(shared->shape.size() - 2);
    for (TensorRef* own : {&query, &mask, &out}) {
      const int heads = own->shape.size() - 3;
      *own = own->split(heads, {own->shape[heads] / group, group});
      // With few queries, the heads of a group make the better rows: each key is then read once for all.
      if (own->shape[heads + 2] < group) *own = own->swapped(heads + 1, heads + 2);
    }
  }
  query = query.broadcast_to(joined_dims(front_dims(out.shape, out.shape.size() - 1), {query.shape.back()}));

  const double scale = call.attributes<AttentionAttributes>().scale.get().value_or(
      1 / std::sqrt(std::max<int64_t>(query.shape.back(), 1)));
  const int axis = out.shape.size() - 2;
  const int64_t queries = out.shape[axis];
  const int64_t part =
      std::clamp(kScoresAtOnce / (checked_count(call, shape) / queries), ceil_div(queries, kMostQueryParts), queries);
  const TensorRef room = steps.temporary(at_least_f32(types.result), mask.slice(axis, 0, part).shape);
  for (int64_t first = 0; first < queries; first += part) {
    const int64_t count = std::min(part, queries - first);
    const TensorRef scores = room.slice(axis, 0, count);
    steps.apply(kMatmul, {query.slice(axis, first, count), key.transposed(), scores});
    steps.rows({kAttentionWeights, {scale}}, {scores, mask.slice(axis, first, count)}, {scores}, 1, scores.dtype);
    steps.apply(kMatmul, {scores, value, out.slice(axis, first, count)});
  }
}

inline constexpr OpDef kScaledDotProductAttention{
    .name = "scaled_dot_product_attention",
    .doc =
        "softmax(scale * query * key^T + attn_mask) * value, for [..., heads, tokens, features], with the scores in "
        "f32 or wider. A bool mask is true where a key counts. A query with no key left gives zeros. The default scale "
        "is 1 / sqrt(features). With enable_gqa, neighbouring heads of query share one of key and value. dropout_p "
        "must be 0.",
    .loop = Loop::kProduct,
    .params = {tensor("query"), tensor("key"), tensor("value"), optional(tensor("attn_mask", kFloats | kBool)),
               with_default(number("dropout_p"), 0), flag("is_causal"), optional(number("scale")), flag("enable_gqa"),
               output("out", kFloats)},
    .dtypes = kFloats,
    .types = [](const Call& call) { return Types{.result = *promote(promoted(call).result, call.inputs()[2].dtype)}; },
    .shape = attended_shape,
    .lower = lower_attention,
};

inline constexpr const OpDef* kAttentionOps[] = {&kRotaryEmbedding, &kScaledDotProductAttention};

}  // namespace tolera::ops
