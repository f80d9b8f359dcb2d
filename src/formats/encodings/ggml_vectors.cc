// The encodings in which a code picks four or eight values from a codebook.
#include "formats/encodings/block_fields.h"
#include "formats/encodings/ggml.h"
#include "formats/encodings/ggml_codebooks.h"

namespace tolera::formats::ggml {
namespace {

template <size_t kWidth>
using Vector = std::array<int8_t, kWidth>;

// Each digit of an entry, in base 2^kBits and from the lowest up, picks a level.
template <size_t kWidth, int kBits, size_t kEntries>
constexpr auto codebook_of(const uint16_t (&entries)[kEntries], const std::array<int8_t, 1 << kBits>& levels) {
  std::array<Vector<kWidth>, kEntries> vectors{};
  for (size_t entry = 0; entry < kEntries; ++entry) {
    for (size_t i = 0; i < kWidth; ++i) vectors[entry][i] = levels[(entries[entry] >> (kBits * i)) % levels.size()];
  }
  return vectors;
}

constexpr auto kIQ1Vectors = codebook_of<8, 2>(kIQ1Entries, {-1, 0, 1});
constexpr auto kIQ2XXSVectors = codebook_of<8, 2>(kIQ2XXSEntries, {8, 25, 43});
constexpr auto kIQ2XSVectors = codebook_of<8, 2>(kIQ2XSEntries, {8, 25, 43});
constexpr auto kIQ2SVectors = codebook_of<8, 2>(kIQ2SEntries, {8, 25, 43});
constexpr auto kIQ3XXSVectors = codebook_of<4, 3>(kIQ3XXSEntries, {4, 12, 20, 28, 36, 44, 52, 62});
constexpr auto kIQ3SVectors = codebook_of<4, 3>(kIQ3SEntries, {1, 3, 5, 7, 9, 11, 13, 15});

// For each four bits, the factors that they stand for.
constexpr auto kSignFactors = [] {
  std::array<std::array<float, 4>, 16> factors{};
  for (size_t bits = 0; bits < factors.size(); ++bits) {
    for (int i = 0; i < 4; ++i) factors[bits][i] = (bits >> i & 1) != 0 ? -1 : 1;
  }
  return factors;
}();

template <size_t kWidth>
void write_signed(const Vector<kWidth>& sizes, unsigned signs, float scale, float* __restrict out) {
  for (size_t start = 0; start < kWidth; start += 4) {
    const std::array<float, 4>& factors = kSignFactors[signs >> start & 15];
    for (size_t i = 0; i < 4; ++i) out[start + i] = scale * static_cast<float>(sizes[start + i]) * factors[i];
  }
}

// Seven signs are stored. The eighth makes the number of negative values even.
unsigned with_eighth_sign(unsigned bits) {
  const unsigned seven = bits & 127;
  return seven | static_cast<unsigned>(__builtin_parity(seven)) << 7;
}

float odd_multiple(float scale, unsigned code) { return scale * static_cast<float>(2 * code + 1); }

unsigned nibble_at(const uint8_t* bytes, int index) { return bytes[index / 2] >> (index % 2 * 4) & 15; }

void decode_iq2_xxs(const uint8_t* block, float* out) {
  const float scale = half_at(block) / 8;
  for (int64_t group = 0; group < 8; ++group) {
    const uint8_t* const entries = block + 2 + 8 * group;
    const auto signs_and_scale = load_element<uint32_t>(entries + 4);
    const float own_scale = odd_multiple(scale, signs_and_scale >> 28);
    for (int i = 0; i < 4; ++i, out += 8) {
      write_signed(kIQ2XXSVectors[entries[i]], with_eighth_sign(signs_and_scale >> 7 * i), own_scale, out);
    }
  }
}

void decode_iq2_xs(const uint8_t* block, float* out) {
  const float scale = half_at(block) / 8;
  for (int i = 0; i < 32; ++i, out += 8) {
    const unsigned code = load_element<uint16_t>(block + 2, i);
    const float own_scale = odd_multiple(scale, nibble_at(block + 66, i / 2));
    write_signed(kIQ2XSVectors[code & 511], with_eighth_sign(code >> 9), own_scale, out);
  }
}

void decode_iq2_s(const uint8_t* block, float* out) {
  const float scale = half_at(block) / 8;
  Codes<32> high;
  high.add_fields<1, 2>(block + 66);
  for (int i = 0; i < 32; ++i, out += 8) {
    const float own_scale = odd_multiple(scale, nibble_at(block + 74, i / 2));
    write_signed(kIQ2SVectors[high[i] << 8 | block[2 + i]], block[34 + i], own_scale, out);
  }
}

void decode_iq3_xxs(const uint8_t* block, float* out) {
  const float scale = half_at(block) / 4;
  for (int group = 0; group < 8; ++group) {
    const auto signs_and_scale = load_element<uint32_t>(block + 66, group);
    const float own_scale = odd_multiple(scale, signs_and_scale >> 28);
    for (int i = 0; i < 8; ++i, out += 4) {
      const unsigned signs = with_eighth_sign(signs_and_scale >> 7 * (i / 2)) >> (i % 2 * 4);
      write_signed(kIQ3XXSVectors[block[2 + 8 * group + i]], signs, own_scale, out);
    }
  }
}

void decode_iq3_s(const uint8_t* block, float* out) {
  const float scale = half_at(block);
  Codes<64> high;
  high.add_bits<0>(block + 66);
  for (int i = 0; i < 64; ++i, out += 4) {
    const float own_scale = odd_multiple(scale, nibble_at(block + 106, i / 8));
    write_signed(kIQ3SVectors[high[i] << 8 | block[2 + i]], nibble_at(block + 74, i), own_scale, out);
  }
}

// The levels -1, 0 and 1 are moved up or down by an eighth.
void write_shifted(unsigned entry, bool is_lowered, float scale, float* __restrict out) {
  const float shift = is_lowered ? -0.125F : 0.125F;
  for (int i = 0; i < 8; ++i) out[i] = scale * (static_cast<float>(kIQ1Vectors[entry][i]) + shift);
}

void decode_iq1_s(const uint8_t* block, float* out) {
  const float scale = half_at(block);
  for (int i = 0; i < 32; ++i, out += 8) {
    const unsigned of_group = load_element<uint16_t>(block + 34, i / 4);
    const unsigned entry = (of_group >> (i % 4 * 3) & 7) << 8 | block[2 + i];
    write_shifted(entry, of_group >> 15 != 0, odd_multiple(scale, of_group >> 12 & 7), out);
  }
}

void decode_iq1_m(const uint8_t* block, float* out) {
  const auto word = [&](int index) -> unsigned { return load_element<uint16_t>(block + 48, index); };
  // Each of four words holds the scales of four groups, and on top four bits of the block's.
  F16 scale_bits{};
  for (int i = 0; i < 4; ++i) scale_bits.bits |= word(i) >> 12 << 4 * i;
  const float scale = widen(scale_bits);
  for (int i = 0; i < 32; ++i, out += 8) {
    const unsigned high = nibble_at(block + 32, i);
    const float own_scale = odd_multiple(scale, word(i / 8) >> (i / 2 % 4 * 3) & 7);
    write_shifted((high & 7) << 8 | block[i], high >> 3 != 0, own_scale, out);
  }
}

}  // namespace

using enum Encoding::Grid;
using enum Encoding::Fit;

// The decoder, and the values and bytes of a block; then the name and a NoiseRow.
// clang-format off
constexpr Codec kIQ1S = block_codec<decode_iq1_s, 256, 50>(
    "IQ1_S",   {kCodebook,  0.55,   32,  3,   16,  0.3,  17 * kLost,   kPossible});
constexpr Codec kIQ1M = block_codec<decode_iq1_m, 256, 56>(
    "IQ1_M",   {kCodebook,  0.5,    16,  3,   16,  0.3,  17 * kLost,   kPossible});
constexpr Codec kIQ2XXS = block_codec<decode_iq2_xxs, 256, 66>(
    "IQ2_XXS", {kCodebook,  0.37,   32,  4.5, 32,  0.28, 167 * kLost,  kPossible});
constexpr Codec kIQ2XS = block_codec<decode_iq2_xs, 256, 74>(
    "IQ2_XS",  {kCodebook,  0.32,   16,  4.5, 32,  0.22, 167 * kLost,  kPossible});
constexpr Codec kIQ2S = block_codec<decode_iq2_s, 256, 82>(
    "IQ2_S",   {kCodebook,  0.27,   16,  4.5, 32,  0.15, 167 * kLost,  kPossible});
constexpr Codec kIQ3XXS = block_codec<decode_iq3_xxs, 256, 98>(
    "IQ3_XXS", {kCodebook,  0.21,   32,  7,   32,  0.15, 480 * kLost,  kPossible});
constexpr Codec kIQ3S = block_codec<decode_iq3_s, 256, 110>(
    "IQ3_S",   {kCodebook,  0.17,   32,  9,   32,  0.1,  465 * kLost,  kPossible});
// clang-format on

}  // namespace tolera::formats::ggml
