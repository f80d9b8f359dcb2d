// Loads, stores and casts of elements whose dtype is known only at run time.
#pragma once

#include "cuda/kernels/packets.h"

namespace tolera::cuda {

template <class T>
TOLERA_ELEMENT Value value_of(T element) {
  Value value;
  store_element(element, static_cast<void*>(&value));
  return value;
}

template <class T>
TOLERA_ELEMENT T element_of(Value value) {
  return load_element<T>(&value);
}

template <class From>
TOLERA_ELEMENT Value cast_to(DType to, From element) {
  return visit_dtype(to, [&](auto zero) { return value_of(convert<decltype(zero)>(element)); });
}

// By way of i64, u64 or c128, whichever loses nothing: 80 conversions stand in for 400, and still round only once.
TOLERA_OUT_OF_LINE Value cast_between(Value value, DType from, DType to) {
  if (from == DType::kF16 && to == DType::kF32) return value_of(to_float(element_of<F16>(value)));
  if (from == DType::kBF16 && to == DType::kF32) return value_of(to_float(element_of<BF16>(value)));
  if (from == DType::kF32 && to == DType::kF16) return value_of(from_float<F16>(element_of<float>(value)));
  if (from == DType::kF32 && to == DType::kBF16) return value_of(from_float<BF16>(element_of<float>(value)));
  if (from == DType::kU64) return cast_to(to, value.low);
  bool is_integer = false;
  const Value wide = visit_dtype(from, [&](auto zero) {
    using From = decltype(zero);
    constexpr bool kIsInteger = std::is_integral_v<From> || std::is_same_v<From, Bool>;
    is_integer = kIsInteger;
    return value_of(convert<std::conditional_t<kIsInteger, int64_t, C128>>(element_of<From>(value)));
  });
  return is_integer ? cast_to(to, element_of<int64_t>(wide)) : cast_to(to, element_of<C128>(wide));
}

TOLERA_ELEMENT Value cast(Value value, DType from, DType to) {
  if (from != to) return cast_between(value, from, to);
  return from == DType::kBool ? Value{value.low != 0} : value;
}

// A GPU faults on a word that is not aligned, so such an element moves byte by byte.
TOLERA_ELEMENT bool moves_as_words(const std::byte* address, int size) {
  return size > 1 && (reinterpret_cast<uintptr_t>(address) & (size - 1) & 7) == 0;
}

TOLERA_ELEMENT Value load_stored(const Access& access, int64_t offset) {
  // A constant's offset is always 0.
  if (access.address == nullptr) return {access.constant.low + offset, access.constant.high};
  const std::byte* const address = access.address + offset * access.size;
  if (moves_as_words(address, access.size)) {
    if (access.size == 2) return {*reinterpret_cast<const uint16_t*>(address)};
    if (access.size == 4) return {*reinterpret_cast<const uint32_t*>(address)};
    const auto* const words = reinterpret_cast<const uint64_t*>(address);
    return {words[0], access.size == 16 ? words[1] : 0};
  }
  Value value;
  TOLERA_NO_UNROLL
  for (int i = access.size - 1; i >= 0; --i) {
    value = {value.low << 8 | static_cast<uint8_t>(address[i]), value.high << 8 | value.low >> 56};
  }
  return value;
}

TOLERA_ELEMENT Value load(const Access& access, int64_t offset) {
  return cast(cast(load_stored(access, offset), access.stored, access.via), access.via, access.kernel);
}

TOLERA_ELEMENT void store(const Access& access, int64_t offset, Value result) {
  Value value = cast(cast(result, access.kernel, access.via), access.via, access.stored);
  std::byte* const address = access.address + offset * access.size;
  if (!moves_as_words(address, access.size)) {
    TOLERA_NO_UNROLL
    for (int i = 0; i < access.size; ++i) {
      address[i] = static_cast<std::byte>(value.low);
      value = {value.low >> 8 | value.high << 56, value.high >> 8};
    }
  } else if (access.size == 2) {
    *reinterpret_cast<uint16_t*>(address) = static_cast<uint16_t>(value.low);
  } else if (access.size == 4) {
    *reinterpret_cast<uint32_t*>(address) = static_cast<uint32_t>(value.low);
  } else {
    reinterpret_cast<uint64_t*>(address)[0] = value.low;
    if (access.size == 16) reinterpret_cast<uint64_t*>(address)[1] = value.high;
  }
}

}  // namespace tolera::cuda
