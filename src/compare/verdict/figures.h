// From the raw sums and records of a tally to what a report states.
#pragma once

#include "tally/tally.h"
#include "tolera/report.h"

namespace tolera {

Element element_of(const tally::Sample& sample, const Dims& shape);

// Fills in the counts, figures and first mismatches. The report must already have its sides.
void record_figures(const tally::Tally& tally, TensorReport& report);

}  // namespace tolera
