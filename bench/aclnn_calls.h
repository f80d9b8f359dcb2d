// The operators as a client of the C interface calls them: both phases and a synchronize. Each call throws unless it
// succeeds with a workspace of 0.
#pragma once

#include "tolera/view.h"

namespace tolera::bench::aclnn {

void is_close(const View& self, const View& other, double rtol, double atol, const View& out);
bool equal(const View& self, const View& other);
float data_compare(const View& x1, const View& x2, double atol, double rtol);
void sqrt(const View& self, const View& out);
void add(const View& self, const View& other, const View& out);
void lt(const View& self, const View& other, const View& out);
float reduce_sum(const View& self);

}  // namespace tolera::bench::aclnn
