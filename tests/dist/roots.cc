// A square root in bf16 and one in f32, for the trace.
#include <array>

#include "tolera/ops.gen.h"

int main() {
  std::array<float, 2> values{};
  const tolera::MutableView halves(values.data(), tolera::DType::kBF16, {4});
  tolera::sqrt(halves, halves);
  tolera::sqrt(values, values);
}
