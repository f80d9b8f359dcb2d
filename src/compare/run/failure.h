// What the report says of a tensor after it has failed.
#pragma once

#include "compare/run/subject.h"
#include "compare/verdict/encoding_meter.h"

namespace tolera {

// Picks the mismatches under a judge of whole tensors, and takes the second look if the options ask for one.
// `noise` is null under any other judge than kNoise.
void look_into_failure(OpenSubject& open, const CompareOptions& options, const NoiseQuestion& question,
                       const Noise* noise, TensorReport& report);

// For a pair whose shapes differ.
void look_into_shapes(OpenSubject& open, TensorReport& report);

// In place of look_into_failure, under Judge::kEncoding.
void look_into_encoding(OpenSubject& open, const CompareOptions& options, const EncodingNoise& noise,
                        TensorReport& report);

}  // namespace tolera
