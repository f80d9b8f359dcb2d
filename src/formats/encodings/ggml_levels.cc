// The encodings in which each value has a code of its own, which picks one of its group's levels.
#include "formats/encodings/block_fields.h"
#include "formats/encodings/ggml.h"

namespace tolera::formats::ggml {
namespace {

constexpr std::array<float, 16> kUnevenLevels{-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};
// Twice the values of F4, which makes them whole.
constexpr std::array<float, 16> kDoubledF4{0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

// A set bit is the scale, and a clear one its negative.
void decode_q1_0(const uint8_t* block, float* out) {
  Codes<128>().add_bits<1>(block + 2).scale<128>(0, 1, half_at(block), out);
}

void decode_q2_0(const uint8_t* block, float* out) {
  Codes<64>().add_fields<1, 2>(block + 2).scale<64>(0, 1, half_at(block), out);
}

void decode_q4_0(const uint8_t* block, float* out) {
  Codes<32>().add_fields<16, 4>(block + 2).scale<32>(0, 8, half_at(block), out);
}

void decode_q4_1(const uint8_t* block, float* out) {
  Codes<32>().add_fields<16, 4>(block + 4).scale_and_add<32>(0, half_at(block), half_at(block + 2), out);
}

void decode_q5_0(const uint8_t* block, float* out) {
  Codes<32>().add_fields<16, 4>(block + 6).add_bits<4>(block + 2).scale<32>(0, 16, half_at(block), out);
}

void decode_q5_1(const uint8_t* block, float* out) {
  Codes<32> codes;
  codes.add_fields<16, 4>(block + 8).add_bits<4>(block + 4);
  codes.scale_and_add<32>(0, half_at(block), half_at(block + 2), out);
}

void decode_q8_0(const uint8_t* __restrict block, float* __restrict out) {
  const float scale = half_at(block);
  for (int i = 0; i < 32; ++i) out[i] = scale * static_cast<float>(static_cast<int8_t>(block[2 + i]));
}

void decode_q2_k(const uint8_t* block, float* out) {
  const float scale = half_at(block + 80);
  const float drop = half_at(block + 82);
  Codes<kLongBlock> codes;
  codes.add_fields<32, 2>(block + 16);
  for (int group = 0; group < 16; ++group) {
    const auto scales = static_cast<float>(block[group] & 15);
    const auto drops = static_cast<float>(block[group] >> 4);
    codes.scale_and_add<16>(group, scale * scales, -(drop * drops), out);
  }
}

void decode_q3_k(const uint8_t* block, float* out) {
  const float scale = half_at(block + 108);
  Codes<16> scales;
  scales.add_fields<8, 4>(block + 96).add_fields<4, 2, 4>(block + 104);
  Codes<kLongBlock> codes;
  codes.add_fields<32, 2>(block + 32).add_fields<32, 1, 2>(block);
  for (int group = 0; group < 16; ++group)
    codes.scale<16>(group, 4, scale * static_cast<float>(scales[group] - 32), out);
}

// Q4_K and Q5_K start alike: a scale, a drop, and for each of eight groups a six-bit multiple of each.
void scale_and_drop(const uint8_t* block, const Codes<kLongBlock>& codes, float* out) {
  const float scale = half_at(block);
  const float drop = half_at(block + 2);
  const auto write = [&](int group, int scales, int drops) {
    codes.scale_and_add<32>(group, scale * static_cast<float>(scales), -(drop * static_cast<float>(drops)), out);
  };
  for (int group = 0; group < 4; ++group) {
    const int scales = block[4 + group];
    const int drops = block[8 + group];
    const int later = block[12 + group];
    write(group, scales & 63, drops & 63);
    write(group + 4, (scales >> 6) << 4 | (later & 15), (drops >> 6) << 4 | later >> 4);
  }
}

void decode_q4_k(const uint8_t* block, float* out) {
  scale_and_drop(block, Codes<kLongBlock>().add_fields<32, 4>(block + 16), out);
}

void decode_q5_k(const uint8_t* block, float* out) {
  scale_and_drop(block, Codes<kLongBlock>().add_fields<32, 4>(block + 48).add_fields<32, 1, 4>(block + 16), out);
}

void decode_q6_k(const uint8_t* block, float* out) {
  const float scale = half_at(block + 208);
  Codes<kLongBlock> codes;
  codes.add_fields<64, 4>(block).add_fields<32, 2, 4>(block + 128);
  for (int group = 0; group < 16; ++group) {
    codes.scale<16>(group, 32, scale * static_cast<float>(static_cast<int8_t>(block[192 + group])), out);
  }
}

void decode_iq4_nl(const uint8_t* block, float* out) {
  Codes<32>().add_fields<16, 4>(block + 2).look_up<32>(0, kUnevenLevels, half_at(block), out);
}

void decode_iq4_xs(const uint8_t* block, float* out) {
  const float scale = half_at(block);
  Codes<8> scales;
  scales.add_fields<1, 4>(block + 4).add_fields<1, 2, 4>(block + 2);
  Codes<kLongBlock> codes;
  codes.add_fields<16, 4>(block + 8);
  for (int group = 0; group < 8; ++group) {
    codes.look_up<32>(group, kUnevenLevels, scale * static_cast<float>(scales[group] - 32), out);
  }
}

// A byte is a fraction of 256, whose first digits in base 3 are the codes.
template <int kRun, int kDigits>
void write_ternary(const uint8_t* __restrict bytes, float scale, float* __restrict out) {
  for (int digit = 0, power = 1; digit < kDigits; ++digit, power *= 3) {
    for (int i = 0; i < kRun; ++i) {
      const int code = static_cast<uint8_t>(bytes[i] * power) * 3 >> 8;
      out[digit * kRun + i] = scale * static_cast<float>(code - 1);
    }
  }
}

void decode_tq1_0(const uint8_t* block, float* out) {
  const float scale = half_at(block + 52);
  write_ternary<32, 5>(block, scale, out);
  write_ternary<16, 5>(block + 32, scale, out + 160);
  write_ternary<4, 4>(block + 48, scale, out + 240);
}

void decode_tq2_0(const uint8_t* block, float* out) {
  Codes<kLongBlock>().add_fields<32, 2>(block).scale<kLongBlock>(0, 1, half_at(block + 64), out);
}

// GGML keeps no code of a scale for NaN: MXFP4's is the next power of two, and NVFP4's is zero.
void decode_mxfp4(const uint8_t* block, float* out) {
  const auto half_scale = static_cast<float>(power_of_two(block[0] - 128));
  Codes<32>().add_fields<16, 4>(block + 1).look_up<32>(0, kDoubledF4, half_scale, out);
}

void decode_nvfp4(const uint8_t* block, float* out) {
  Codes<64> codes;
  codes.add_fields<8, 4>(block + 4);
  for (int group = 0; group < 4; ++group) {
    const int exponent = block[group] >> 3 & 15;
    const int significand = exponent == 0 ? 2 * (block[group] & 7) : 8 + (block[group] & 7);
    const auto half_scale = static_cast<float>(significand * power_of_two(exponent - 11));
    codes.look_up<16>(group, kDoubledF4, block[group] == 0x7f ? 0 : half_scale, out);
  }
}

}  // namespace

using enum Encoding::Grid;
using enum Encoding::Fit;

// The decoder, and the values and bytes of a block; then the name and a NoiseRow.
// clang-format off
constexpr Codec kQ10 = block_codec<decode_q1_0, 128, 18>(
    "Q1_0",    {kSymmetric, 0.6,    128, 2,   0,   0,    128 * kLost,  kNever});
constexpr Codec kQ20 = block_codec<decode_q2_0, 64, 18>(
    "Q2_0",    {kSymmetric, 0.75,   64,  2,   0,   0,    kLost,        kNever});
constexpr Codec kQ40 = block_codec<decode_q4_0, 32, 18>(
    "Q4_0",    {kSymmetric, 0.086,  32,  16,  0,   0,    8 * kLost,    kPossible});
constexpr Codec kQ41 = block_codec<decode_q4_1, 32, 20>(
    "Q4_1",    {kOffset,    0.078,  32,  15,  0,   0,    15 * kLost,   kPossible});
constexpr Codec kQ50 = block_codec<decode_q5_0, 32, 22>(
    "Q5_0",    {kSymmetric, 0.043,  32,  32,  0,   0,    16 * kLost,   kPossible});
constexpr Codec kQ51 = block_codec<decode_q5_1, 32, 24>(
    "Q5_1",    {kOffset,    0.038,  32,  31,  0,   0,    31 * kLost,   kPossible});
constexpr Codec kQ80 = block_codec<decode_q8_0, 32, 34>(
    "Q8_0",    {kSymmetric, 0.0054, 32,  254, 0,   0,    127 * kLost,  kNever});
constexpr Codec kQ2K = block_codec<decode_q2_k, 256, 84>(
    "Q2_K",    {kOffset,    0.3,    16,  3.5, 15,  0,    45 * kLost,   kPossible});
constexpr Codec kQ3K = block_codec<decode_q3_k, 256, 110>(
    "Q3_K",    {kSymmetric, 0.15,   16,  8,   64,  0,    128 * kLost,  kPossible});
constexpr Codec kQ4K = block_codec<decode_q4_k, 256, 144>(
    "Q4_K",    {kOffset,    0.071,  32,  15,  63,  0,    945 * kLost,  kPossible});
constexpr Codec kQ5K = block_codec<decode_q5_k, 256, 176>(
    "Q5_K",    {kOffset,    0.036,  32,  31,  63,  0,    1953 * kLost, kPossible});
constexpr Codec kQ6K = block_codec<decode_q6_k, 256, 210>(
    "Q6_K",    {kSymmetric, 0.018,  16,  64,  256, 0,    4096 * kLost, kPossible});
constexpr Codec kIQ4NL = block_codec<decode_iq4_nl, 32, 18>(
    "IQ4_NL",  {kSymmetric, 0.076,  32,  18,  0,   0.04, 127 * kLost,  kPossible});
constexpr Codec kIQ4XS = block_codec<decode_iq4_xs, 256, 136>(
    "IQ4_XS",  {kSymmetric, 0.077,  32,  18,  64,  0.04, 4064 * kLost, kPossible});
constexpr Codec kTQ10 = block_codec<decode_tq1_0, 256, 54>(
    "TQ1_0",   {kSymmetric, 0.81,   256, 2,   0,   0,    kLost,        kNever});
constexpr Codec kTQ20 = block_codec<decode_tq2_0, 256, 66>(
    "TQ2_0",   {kSymmetric, 0.81,   256, 2,   0,   0,    kLost,        kNever});
constexpr Codec kMXFP4 = block_codec<decode_mxfp4, 32, 17>(
    "MXFP4",   {kSymmetric, 0.11,   32,  15,  0,   0.09, 0x1p-125,     kNever});
constexpr Codec kNVFP4 = block_codec<decode_nvfp4, 64, 36>(
    "NVFP4",   {kSymmetric, 0.1,    16,  18,  0,   0.08, 6 * 0x1p-10,  kNever});
// clang-format on

}  // namespace tolera::formats::ggml
