#include "formats/encodings/sub_byte.h"

#include <array>
#include <numeric>

namespace tolera::formats {
namespace {

template <class Value, int kBits>
constexpr auto integer_levels() {
  std::array<Value, 1 << kBits> levels{};
  for (int code = 0; code < 1 << kBits; ++code) {
    const bool is_negative = std::is_signed_v<Value> && code >> (kBits - 1) != 0;
    levels[code] = static_cast<Value>(is_negative ? code - (1 << kBits) : code);
  }
  return levels;
}

// A sign, an exponent and a mantissa, with no code for NaN or infinity.
template <int kExponentBits, int kMantissaBits>
constexpr auto float_levels() {
  constexpr int kMagnitudes = 1 << (kExponentBits + kMantissaBits);
  constexpr int kBias = (1 << (kExponentBits - 1)) - 1;
  std::array<float, size_t{2} * kMagnitudes> levels{};
  float step = 2.0F / (1 << (kBias + kMantissaBits));
  float value = 0;
  for (int code = 0; code < kMagnitudes; ++code) {
    levels[code] = value;
    levels[kMagnitudes + code] = -value;
    if (code % (1 << kMantissaBits) == 0 && code >> kMantissaBits > 1) step *= 2;
    value += step;
  }
  return levels;
}

template <int kBits, auto kLevels>
void unpack_levels(const uint8_t* blocks, int64_t count, void* values) {
  constexpr int kBlockBits = std::lcm(kBits, 8);
  auto* out = static_cast<typename decltype(kLevels)::value_type*>(values);
  for (int64_t block = 0; block < count; ++block) {
    uint32_t bits = 0;
    for (int shift = 0; shift < kBlockBits; shift += 8) bits |= uint32_t{*blocks++} << shift;
    for (int shift = 0; shift < kBlockBits; shift += kBits) *out++ = kLevels[(bits >> shift) % kLevels.size()];
  }
}

template <const Codec& kPacked, class Value>
void decode_low_bits(const uint8_t* bytes, int64_t count, void* values) {
  for (int64_t i = 0; i < count; ++i) {
    const uint8_t block[3] = {bytes[i]};
    Value decoded[4];
    kPacked.decode(block, 1, decoded);
    static_cast<Value*>(values)[i] = decoded[0];
  }
}

template <const Codec& kPacked, class Value>
constexpr Codec one_in_each_byte() {
  return {kPacked.encoding, kPacked.dtype, 1, 1, decode_low_bits<kPacked, Value>};
}

template <class Value, int kBits>
constexpr Codec integer_codec(std::string_view name) {
  return {{.name = name}, dtype_of<Value>(), 8 / kBits, 1, unpack_levels<kBits, integer_levels<Value, kBits>()>};
}

template <int kExponentBits, int kMantissaBits>
constexpr Codec float_codec(std::string_view name) {
  constexpr int kBits = 1 + kExponentBits + kMantissaBits;
  constexpr int kBlockBits = std::lcm(kBits, 8);
  constexpr auto kLevels = float_levels<kExponentBits, kMantissaBits>();
  const Encoding encoding{.name = name,
                          .grid = Encoding::Grid::kFloats,
                          .typical_error = 0.25 / (1 << kMantissaBits),
                          .format = {kMantissaBits, 2 - (1 << (kExponentBits - 1)), -kLevels.back()}};
  return {encoding, DType::kF32, kBlockBits / kBits, kBlockBits / 8, unpack_levels<kBits, kLevels>};
}

}  // namespace

constexpr Codec kI2 = integer_codec<int8_t, 2>("I2");
constexpr Codec kU2 = integer_codec<uint8_t, 2>("U2");
constexpr Codec kI4 = integer_codec<int8_t, 4>("I4");
constexpr Codec kU4 = integer_codec<uint8_t, 4>("U4");
constexpr Codec kF4 = float_codec<2, 1>("F4");
constexpr Codec kF6E2M3 = float_codec<2, 3>("F6_E2M3");
constexpr Codec kF6E3M2 = float_codec<3, 2>("F6_E3M2");

const Codec* sub_byte_codec(std::string_view name) {
  for (const Codec* codec : {&kI2, &kU2, &kI4, &kU4, &kF4, &kF6E2M3, &kF6E3M2}) {
    if (name == codec->encoding.name) return codec;
  }
  return nullptr;
}

const Codec* ml_dtypes_codec(std::string_view name) {
  static constexpr std::pair<std::string_view, Codec> kCodecs[] = {
      {"int2", one_in_each_byte<kI2, int8_t>()},
      {"uint2", one_in_each_byte<kU2, uint8_t>()},
      {"int4", one_in_each_byte<kI4, int8_t>()},
      {"uint4", one_in_each_byte<kU4, uint8_t>()},
      {"float4_e2m1fn", one_in_each_byte<kF4, float>()},
      {"float6_e2m3fn", one_in_each_byte<kF6E2M3, float>()},
      {"float6_e3m2fn", one_in_each_byte<kF6E3M2, float>()}};
  for (const auto& [own, codec] : kCodecs) {
    if (own == name) return &codec;
  }
  return nullptr;
}

}  // namespace tolera::formats
