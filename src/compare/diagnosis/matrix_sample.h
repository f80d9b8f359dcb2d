// Some rows and columns of a failing matrix. Where they cross, the difference has no higher rank than the whole one.
#pragma once

#include "compare/diagnosis/failure.h"
#include "compare/diagnosis/spectrum.h"

namespace tolera::diagnosis {

struct MatrixSample {
  Matrix errors;
  Matrix expected;
  int64_t worst_row = 0;  // the one that has the largest error
};

// The box has two long axes. Bands are spread over it, and include the row and the column of `index`. Lines with no
// more error than `noise`, a rel_l2, are left out. Rows and columns are scaled so that their values, and so their
// rounding, are of size 1, and the result has no more rows than columns.
MatrixSample sample_matrix(const Failure& failure, const Box& box, const Dims& index, const Dims& most, double noise);

// Scales the rows, and then the columns, of each matrix as it takes to give those of `sizes` a root mean square of 1.
void equilibrate(Matrix& sizes, std::initializer_list<Matrix*> others = {});

}  // namespace tolera::diagnosis
