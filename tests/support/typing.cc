#include "support/typing.h"

#include <algorithm>

namespace tolera::test {
namespace {

using enum DType;

// clang-format off
// The first row also heads the columns, and the first column the rows.
constexpr DType kTwoTensors[12][12] = {
    {kBool, kU8,   kI8,   kI16,  kI32,  kI64,  kF16,  kBF16, kF32,  kF64,  kC64,  kC128},
    {kU8,   kU8,   kI16,  kI16,  kI32,  kI64,  kF16,  kBF16, kF32,  kF64,  kC64,  kC128},
    {kI8,   kI16,  kI8,   kI16,  kI32,  kI64,  kF16,  kBF16, kF32,  kF64,  kC64,  kC128},
    {kI16,  kI16,  kI16,  kI16,  kI32,  kI64,  kF16,  kBF16, kF32,  kF64,  kC64,  kC128},
    {kI32,  kI32,  kI32,  kI32,  kI32,  kI64,  kF16,  kBF16, kF32,  kF64,  kC64,  kC128},
    {kI64,  kI64,  kI64,  kI64,  kI64,  kI64,  kF16,  kBF16, kF32,  kF64,  kC64,  kC128},
    {kF16,  kF16,  kF16,  kF16,  kF16,  kF16,  kF16,  kF32,  kF32,  kF64,  kC64,  kC128},
    {kBF16, kBF16, kBF16, kBF16, kBF16, kBF16, kF32,  kBF16, kF32,  kF64,  kC64,  kC128},
    {kF32,  kF32,  kF32,  kF32,  kF32,  kF32,  kF32,  kF32,  kF32,  kF64,  kC64,  kC128},
    {kF64,  kF64,  kF64,  kF64,  kF64,  kF64,  kF64,  kF64,  kF64,  kF64,  kC128, kC128},
    {kC64,  kC64,  kC64,  kC64,  kC64,  kC64,  kC64,  kC64,  kC64,  kC128, kC64,  kC128},
    {kC128, kC128, kC128, kC128, kC128, kC128, kC128, kC128, kC128, kC128, kC128, kC128},
};

// By Kind.
constexpr bool kMayCast[4][4] = {
    {true,  true,  true,  true},
    {false, true,  true,  true},
    {false, false, true,  true},
    {false, false, false, true},
};
// clang-format on

bool is_wide_unsigned(DType dtype) { return dtype == kU16 || dtype == kU32 || dtype == kU64; }

}  // namespace

std::optional<DType> common_dtype(DType a, DType b) {
  if (a == b) return a;
  const auto place = [](DType dtype) { return std::find(kTwoTensors[0], kTwoTensors[0] + 12, dtype) - kTwoTensors[0]; };
  if (place(a) == 12 || place(b) == 12) return std::nullopt;
  return kTwoTensors[place(a)][place(b)];
}

std::optional<DType> common_dtype_with_scalar(DType tensor, DType scalar) {
  switch (kind_of(scalar)) {
    case Kind::kBoolean:
      return tensor;
    case Kind::kInteger:
      if (tensor != kBool) return tensor;
      return is_wide_unsigned(scalar) ? std::nullopt : std::optional(scalar);
    case Kind::kFloat:
      if (is_wide_unsigned(tensor)) return std::nullopt;
      if (is_whole(tensor)) return kF32;
      return tensor == kC64 && scalar == kF64 ? kC128 : tensor;
    default:
      // The table gives f16 a c32, which tolera does not have.
      return tensor == kF64 || tensor == kC128 ? kC128 : kC64;
  }
}

bool may_cast(DType result, DType out) {
  return kMayCast[static_cast<int>(kind_of(result))][static_cast<int>(kind_of(out))];
}

namespace typing {

std::optional<Typing> unchanged(const Signature& call) {
  if (call.inputs.front().dtype != call.inputs.back().dtype) return std::nullopt;
  return Typing{call.inputs[0].dtype};
}

std::optional<Typing> stored_to_bool(const Signature& /*call*/) { return Typing{kBool}; }

std::optional<Typing> floating(const Signature& call) {
  const DType own = call.inputs[0].dtype;
  const DType dtype = !is_whole(own) ? own : part_of(call.out) == kF64 ? kF64 : kF32;
  return Typing{dtype, dtype};
}

std::optional<Typing> promoted(const Signature& call) {
  const Signature::Input& a = call.inputs[0];
  const Signature::Input& b = call.inputs[1];
  const std::optional<DType> dtype = a.is_scalar   ? common_dtype_with_scalar(b.dtype, a.dtype)
                                     : b.is_scalar ? common_dtype_with_scalar(a.dtype, b.dtype)
                                                   : common_dtype(a.dtype, b.dtype);
  if (!dtype) return std::nullopt;
  return Typing{*dtype, dtype};
}

std::optional<Typing> promoted_to_bool(const Signature& call) {
  std::optional<Typing> typing = promoted(call);
  if (typing) typing->result = kBool;
  return typing;
}

std::optional<Typing> arithmetic(const Signature& call) {
  std::optional<Typing> typing = promoted(call);
  if (!typing || (call.inputs.size() == 3 && !may_cast(call.inputs[2].dtype, typing->result))) return std::nullopt;
  if (typing->result == kF16 || typing->result == kBF16) typing->scalars = kF32;
  return typing;
}

}  // namespace typing
}  // namespace tolera::test
