// The comparison of one pair of tensors.
#pragma once

#include "compare/scan.h"
#include "compare/verdict/criteria.h"
#include "tally/tally.h"

namespace tolera {

// The one pass, over two tensors of the same shape.
tally::Tally tally_pair(const TensorReader& actual, const TensorReader& expected, const Criterion& criterion,
                        const Progress& progress = {});

// The report has the name of `actual`. Only the first pass counts as progress; a second look reports 0 elements.
TensorReport compare_tensor(const TensorSource& actual, const TensorSource& expected, const CompareOptions& options,
                            const Progress& progress = {});

// The same, given the tally of a first pass that was made elsewhere: on another device, or in parts by other machines.
// The tensors are opened only for diagnosis. Without a tally the shapes must differ.
TensorReport report_tensor(const TensorSource& actual, const TensorSource& expected, const CompareOptions& options,
                           const std::optional<tally::Tally>& tally, const Progress& progress = {});

}  // namespace tolera
