// Dense arrays in packets, which a thread moves 16 bytes at a time.
#pragma once

#include "cuda/kernels/arguments.h"

namespace tolera::cuda {

// As convert<float>, by the GPU's own instruction where it has one.
template <class T>
TOLERA_ELEMENT float to_float(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, F16>) {
    float result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(value.bits));
    return result;
  }
#endif
  return convert<float>(value);
}

// As convert<T>, likewise. A NaN may lose its sign.
template <class T>
TOLERA_ELEMENT T from_float(float value) {
  // The instruction for bf16 would need a second PTX, since sm_75 lacks it.
  if constexpr (std::is_same_v<T, BF16>) {
    constexpr uint16_t kNaN = 0x7fc0;
    const auto bits = bit_cast<uint32_t>(value);
    const uint32_t to_nearest_even = 0x7fff + (bits >> 16 & 1);
    return {value != value ? kNaN : static_cast<uint16_t>((bits + to_nearest_even) >> 16)};
  }
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, F16>) {
    T result;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
    return result;
  }
#endif
  return convert<T>(value);
}

// Held as words, because the compiler moves an array of narrower elements piece by piece.
template <class T, int kLength>
struct alignas(sizeof(T) * kLength < kPacketBytes ? sizeof(T) * kLength : kPacketBytes) Packet {
  static constexpr int kPerWord = 4 / sizeof(T);
  static constexpr int kBits = 8 * sizeof(T);
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>;

  uint32_t words[kLength / kPerWord];

  TOLERA_ELEMENT static Packet load(const void* array, int64_t number) {
    return static_cast<const Packet*>(array)[number];
  }
  TOLERA_ELEMENT void store(void* array, int64_t number) const { static_cast<Packet*>(array)[number] = *this; }

  TOLERA_ELEMENT T operator[](int i) const {
    return bit_cast<T>(static_cast<Bits>(words[i / kPerWord] >> (i % kPerWord * kBits)));
  }
  // The place must still be zero.
  TOLERA_ELEMENT void set(int i, T value) {
    words[i / kPerWord] |= uint32_t{bit_cast<Bits>(value)} << (i % kPerWord * kBits);
  }
};

template <class A, class B>
inline constexpr int kPacketLength = kPacketBytes / (sizeof(A) < sizeof(B) ? sizeof(A) : sizeof(B));

template <class A, class B>
struct PacketPair {
  Packet<A, kPacketLength<A, B>> first;
  Packet<B, kPacketLength<A, B>> second;

  TOLERA_ELEMENT static PacketPair load(const void* a, const void* b, int64_t number) {
    return {decltype(first)::load(a, number), decltype(second)::load(b, number)};
  }
};

// Calls `use(number, load(number))` for the thread's share of [begin, end), in rising order. It loads two at a time,
// to keep more bytes in flight.
template <class Load, class Use>
TOLERA_ELEMENT void for_each_packet(int64_t begin, int64_t end, Thread thread, const Load& load, const Use& use) {
  for (int64_t number = begin + thread.index; number < end; number += 2 * thread.count) {
    const int64_t next = number + thread.count;
    const auto one = load(number);
    auto other = one;
    if (next < end) other = load(next);
    use(number, one);
    if (next < end) use(next, other);
  }
}

// The thread's element among the last few, which fill no packet. It has none if the result is not below `end`.
TOLERA_ELEMENT int64_t tail_element(int64_t end, int packet_length, Thread thread) {
  return end - end % packet_length + thread.index;
}

}  // namespace tolera::cuda

#ifdef __CUDACC__
#define TOLERA_UNROLL _Pragma("unroll")
#define TOLERA_NO_UNROLL _Pragma("unroll 1")
#else
#define TOLERA_UNROLL
#define TOLERA_NO_UNROLL
#endif
