// What the decoders of GGML's blocks are made of. Every loop has a fixed length, so that the compiler vectorises it.
#pragma once

#include <array>
#include <cstdint>

#include "core/elements.h"
#include "core/wide_vectors.h"
#include "formats/encodings/codec.h"

namespace tolera::formats::ggml {

// Of most encodings that have a scale for each group.
inline constexpr int kLongBlock = 256;

inline float half_at(const uint8_t* bytes) {
  constexpr uint32_t kSign = 0x8000;
  constexpr uint32_t kLeastNormal = 0x0400;
  constexpr uint32_t kInfinity = 0x7c00;
  const uint32_t bits = load_element<uint16_t>(bytes);
  const uint32_t magnitude = bits & ~kSign;
  if (magnitude < kLeastNormal || magnitude >= kInfinity) return widen(load_element<F16>(bytes));
  return bit_cast<float>((bits & kSign) << 16 | ((magnitude << 13) + ((127 - 15) << 23)));
}

// Small whole numbers, put together from fields of a few bits.
template <int kCount>
class Codes {
 public:
  // Each run of kRun bytes holds kRun codes in its lowest fields, the next kRun in the fields above, and so on.
  template <int kRun, int kBits, int kShift = 0>
  TOLERA_ELEMENT Codes& add_fields(const uint8_t* __restrict bytes) {
    constexpr int kFields = 8 / kBits;
    for (int run = 0; run < kCount / (kRun * kFields); ++run) {
#pragma GCC unroll 8
      for (int field = 0; field < kFields; ++field) {
        for (int i = 0; i < kRun; ++i) {
          const uint8_t part = bytes[run * kRun + i] >> (field * kBits) & ((1 << kBits) - 1);
          codes_[(run * kFields + field) * kRun + i] |= static_cast<uint8_t>(part << kShift);
        }
      }
    }
    return *this;
  }

  // One bit for each code, in their order.
  template <int kShift>
  TOLERA_ELEMENT Codes& add_bits(const uint8_t* bytes) {
    using Pair = uint64_t __attribute__((vector_size(16)));
    for (int i = 0; i < kCount / 16; ++i) {
      const Pair bits{kSpreadBits[bytes[2 * i]], kSpreadBits[bytes[2 * i + 1]]};
      store_element(load_element<Pair>(codes_.data(), i) | bits << kShift, codes_.data(), i);
    }
    return *this;
  }

  int operator[](int index) const { return codes_[index]; }

  // These three write the kSize values of one group.
  template <int kSize>
  TOLERA_ELEMENT void scale(int group, int zero, float factor, float* __restrict out) const {
    for (int i = 0; i < kSize; ++i) {
      out[group * kSize + i] = factor * static_cast<float>(codes_[group * kSize + i] - zero);
    }
  }

  template <int kSize>
  TOLERA_ELEMENT void scale_and_add(int group, float factor, float offset, float* __restrict out) const {
    for (int i = 0; i < kSize; ++i) {
      out[group * kSize + i] = factor * static_cast<float>(codes_[group * kSize + i]) + offset;
    }
  }

  template <int kSize>
  TOLERA_ELEMENT void look_up(int group, const std::array<float, 16>& levels, float factor,
                              float* __restrict out) const {
    for (int i = 0; i < kSize; ++i) out[group * kSize + i] = factor * levels[codes_[group * kSize + i]];
  }

 private:
  // Each bit of the index, in a byte of its own.
  static constexpr auto kSpreadBits = [] {
    std::array<uint64_t, 256> table{};
    for (uint64_t byte = 0; byte < table.size(); ++byte) {
      for (int bit = 0; bit < 8; ++bit) table[byte] |= (byte >> bit & 1) << 8 * bit;
    }
    return table;
  }();

  std::array<uint8_t, kCount> codes_{};
};

using DecodeBlock = void (*)(const uint8_t* block, float* out);

template <DecodeBlock kDecode, int kElements, int kBytes>
void decode_each(const uint8_t* __restrict blocks, int64_t count, float* __restrict values) {
  for (int64_t i = 0; i < count; ++i) kDecode(blocks + i * kBytes, values + i * kElements);
}

template <DecodeBlock kDecode, int kElements, int kBytes>
__attribute__((flatten)) void decode_blocks(const uint8_t* blocks, int64_t count, void* values) {
  const auto decode = [=] { decode_each<kDecode, kElements, kBytes>(blocks, count, static_cast<float*>(values)); };
  // Codes of under a byte are put together in pieces of 16 bytes, and a wider load of those has to wait for the stores.
  if constexpr (kBytes >= kElements) {
    with_wide_vectors(decode);
  } else {
    decode();
  }
}

// The largest scale that f16 rounds to zero. Times the largest multiple of it in a block, that is the least value.
inline constexpr double kLost = 0x1p-25;

// The columns of the tables of codecs; core/encoding.h explains them. Even levels have the steps that the format gives
// them. For the others, `steps` and `relative_error` are set so that llama.cpp's quantiser has about the predicted
// noise.
struct NoiseRow {
  Encoding::Grid grid;
  double typical_error;
  int group;
  double steps;
  double scale_steps;
  double relative_error;
  double least_value;
  Encoding::Fit fit;
};

template <DecodeBlock kDecode, int kElements, int kBytes>
constexpr Codec block_codec(std::string_view name, const NoiseRow& row) {
  const Encoding encoding{.name = name,
                          .grid = row.grid,
                          .typical_error = row.typical_error,
                          .group = row.group,
                          .block = kElements,
                          .steps = row.steps,
                          .scale_steps = row.scale_steps,
                          .relative_error = row.relative_error,
                          .least_value = row.least_value,
                          .fit = row.fit};
  return {encoding, DType::kF32, kElements, kBytes, decode_blocks<kDecode, kElements, kBytes>};
}

}  // namespace tolera::formats::ggml
