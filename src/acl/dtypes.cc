#include "acl/dtypes.h"

#include <algorithm>
#include <cmath>

#include "core/elements.h"
#include "core/fail.h"

namespace tolera::acl {
namespace {

struct TypeRow {
  aclDataType type;
  DType dtype;
};

constexpr TypeRow kOffered[] = {
    {ACL_FLOAT, DType::kF32},
    {ACL_FLOAT16, DType::kF16},
    {ACL_BF16, DType::kBF16},
    {ACL_BOOL, DType::kBool},
    {ACL_INT32, DType::kI32},
    {ACL_INT64, DType::kI64},
    {ACL_DOUBLE, DType::kF64},
    {ACL_INT8, DType::kI8},
    {ACL_UINT8, DType::kU8},
    {ACL_INT16, DType::kI16},
    {ACL_UINT16, DType::kU16},
    {ACL_UINT32, DType::kU32},
    {ACL_UINT64, DType::kU64},
    {ACL_COMPLEX64, DType::kC64},
    {ACL_COMPLEX128, DType::kC128},
    {ACL_FLOAT8_E5M2, DType::kF8E5M2},
    {ACL_FLOAT8_E4M3FN, DType::kF8E4M3FN},
    {ACL_FLOAT8_E8M0, DType::kF8E8M0},
};

constexpr std::pair<aclDataType, std::string_view> kRefused[] = {
    {ACL_STRING, "ACL_STRING"},
    {ACL_INT4, "ACL_INT4"},
    {ACL_UINT1, "ACL_UINT1"},
    {ACL_COMPLEX32, "ACL_COMPLEX32"},
    {ACL_HIFLOAT8, "ACL_HIFLOAT8"},
    {ACL_FLOAT6_E3M2, "ACL_FLOAT6_E3M2"},
    {ACL_FLOAT6_E2M3, "ACL_FLOAT6_E2M3"},
    {ACL_FLOAT4_E2M1, "ACL_FLOAT4_E2M1"},
    {ACL_FLOAT4_E1M2, "ACL_FLOAT4_E1M2"},
};

}  // namespace

std::optional<DType> find_dtype(aclDataType type) {
  for (const TypeRow& row : kOffered) {
    if (row.type == type) return row.dtype;
  }
  return std::nullopt;
}

DType to_dtype(aclDataType type, std::string_view name) {
  if (const auto dtype = find_dtype(type)) return *dtype;
  if (type == ACL_DT_UNDEFINED) {
    fail(ErrorKind::kType, "{} has no data type: the caller gave ACL_DT_UNDEFINED", name);
  }
  for (const auto& [refused, spelling] : kRefused) {
    if (refused == type) fail(ErrorKind::kType, "{} is {}, which tolera does not offer", name, spelling);
  }
  fail(ErrorKind::kType, "{} has data type {}, which is no aclDataType", name, static_cast<int>(type));
}

void require_plain_format(aclFormat format, std::string_view name) {
  for (const aclFormat plain : {ACL_FORMAT_ND, ACL_FORMAT_NC, ACL_FORMAT_NCL, ACL_FORMAT_NCHW, ACL_FORMAT_NHWC,
                                ACL_FORMAT_NCDHW, ACL_FORMAT_NDHWC, ACL_FORMAT_HWCN}) {
    if (format == plain) return;
  }
  fail(ErrorKind::kValue, "{} has format {}; accepted: ND, NC, NCL, NCHW, NHWC, NCDHW, NDHWC, HWCN", name,
       static_cast<int>(format));
}

aclDataType to_acl(DType dtype) {
  for (const TypeRow& row : kOffered) {
    if (row.dtype == dtype) return row.type;
  }
  return ACL_DT_UNDEFINED;
}

}  // namespace tolera::acl

using namespace tolera;

size_t aclDataTypeSize(aclDataType dataType) {
  if (const auto dtype = acl::find_dtype(dataType)) return size_of(*dtype);
  return dataType == ACL_COMPLEX32 ? 4 : dataType == ACL_HIFLOAT8 ? 1 : 0;
}

aclFloat16 aclFloatToFloat16(float value) {
  constexpr auto kLargest = static_cast<float>(float_format(DType::kF16).largest);
  return convert<F16>(std::isnan(value) ? kLargest : std::clamp(value, -kLargest, kLargest)).bits;
}

float aclFloat16ToFloat(aclFloat16 value) {
  const int exponent = value >> 10 & 31;
  const int significand = (value & 1023) | (exponent != 0 ? 1024 : 0);
  const float magnitude = std::ldexp(static_cast<float>(significand), std::max(exponent, 1) - 25);
  return (value & 0x8000) != 0 ? -magnitude : magnitude;
}
