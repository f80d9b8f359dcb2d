// Does a tensor's error look like that of its encoding?
#pragma once

#include "compare/verdict/encoding_meter.h"
#include "tally/tally.h"
#include "tolera/report.h"

namespace tolera {

struct EncodedPass {
  EncodingNoise noise;
  tally::Tally tally;  // of all positions, whatever the mask
};

// One pass gives both, so that nothing is decoded twice.
EncodedPass measure_encoding(const RowSources& sources, const EncodingRule& rule, const Criterion& criterion,
                             double slack, const Progress& progress);

std::vector<Gate> encoding_gates(const EncodingNoise& noise, const EncodingRule& rule, const Dims& shape, double slack);

// Expected, but with the values of actual at the faults. It borrows its arguments.
std::unique_ptr<TensorReader> with_faults_only(const RowSources& sources, const std::vector<Stretch>& faults);

}  // namespace tolera
