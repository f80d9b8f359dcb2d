#include "formats/gguf/gguf_types.h"

#include <array>

#include "formats/encodings/ggml.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

constexpr std::pair<uint32_t, DType> kPlainTypes[] = {{0, DType::kF32},  {1, DType::kF16},  {24, DType::kI8},
                                                      {25, DType::kI16}, {26, DType::kI32}, {27, DType::kI64},
                                                      {28, DType::kF64}, {30, DType::kBF16}};

constexpr std::pair<uint32_t, const Codec*> kEncodedTypes[] = {
    {2, &ggml::kQ40},     {3, &ggml::kQ41},    {6, &ggml::kQ50},     {7, &ggml::kQ51},   {8, &ggml::kQ80},
    {10, &ggml::kQ2K},    {11, &ggml::kQ3K},   {12, &ggml::kQ4K},    {13, &ggml::kQ5K},  {14, &ggml::kQ6K},
    {16, &ggml::kIQ2XXS}, {17, &ggml::kIQ2XS}, {18, &ggml::kIQ3XXS}, {19, &ggml::kIQ1S}, {20, &ggml::kIQ4NL},
    {21, &ggml::kIQ3S},   {22, &ggml::kIQ2S},  {23, &ggml::kIQ4XS},  {29, &ggml::kIQ1M}, {34, &ggml::kTQ10},
    {35, &ggml::kTQ20},   {39, &ggml::kMXFP4}, {40, &ggml::kNVFP4},  {41, &ggml::kQ10},  {42, &ggml::kQ20}};

// Q8_1 and Q8_K are meant for activations. Most of the others have been withdrawn from GGML.
constexpr std::pair<uint32_t, std::string_view> kUndecodedTypes[] = {
    {4, "Q4_2"},      {5, "Q4_3"},      {9, "Q8_1"},        {15, "Q8_K"},       {31, "Q4_0_4_4"},
    {32, "Q4_0_4_8"}, {33, "Q4_0_8_8"}, {36, "IQ4_NL_4_4"}, {37, "IQ4_NL_4_8"}, {38, "IQ4_NL_8_8"}};

// The same codecs, for files that were quantised with an importance matrix.
const Codec* fitted_codec(size_t row) {
  static const auto codecs = [] {
    std::array<Codec, std::size(kEncodedTypes)> fitted{};
    for (size_t i = 0; i < fitted.size(); ++i) {
      fitted[i] = *kEncodedTypes[i].second;
      fitted[i].encoding.fit = Encoding::Fit::kFitted;
    }
    return fitted;
  }();
  return &codecs[row];
}

}  // namespace

GgufType gguf_type(uint32_t number, bool has_importance_matrix) {
  for (const auto& [own, dtype] : kPlainTypes) {
    if (own == number) return {dtype};
  }
  for (size_t row = 0; row < std::size(kEncodedTypes); ++row) {
    const auto& [own, codec] = kEncodedTypes[row];
    if (own != number) continue;
    const bool is_fitted = has_importance_matrix && codec->encoding.fit == Encoding::Fit::kPossible;
    return {codec->dtype, is_fitted ? fitted_codec(row) : codec};
  }
  for (const auto& [own, name] : kUndecodedTypes) {
    if (own == number) refuse("its encoding {} is not supported", name);
  }
  refuse("its GGML type {} is not supported; it may come from a fork of llama.cpp, or a newer one", number);
}

}  // namespace tolera::formats
