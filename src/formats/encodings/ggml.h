// The quantised types of GGML, as GGUF files hold them.
#pragma once

#include "formats/encodings/codec.h"

namespace tolera::formats::ggml {

// A code for each value: ggml_levels.cc.
extern const Codec kQ10, kQ20, kQ40, kQ41, kQ50, kQ51, kQ80;
extern const Codec kQ2K, kQ3K, kQ4K, kQ5K, kQ6K;
extern const Codec kIQ4NL, kIQ4XS, kTQ10, kTQ20, kMXFP4, kNVFP4;

// A code for each four or eight values: ggml_vectors.cc.
extern const Codec kIQ1S, kIQ1M, kIQ2XXS, kIQ2XS, kIQ2S, kIQ3XXS, kIQ3S;

}  // namespace tolera::formats::ggml
