#pragma once

#include <memory>

#include "compare/verdict/noise.h"

namespace tolera {

// Actual where its error stands out from the noise, and expected elsewhere. It borrows its arguments.
std::unique_ptr<TensorReader> standing_out(const RowSources& sources, const NoiseQuestion& question,
                                           const Noise& noise);

}  // namespace tolera
