#include "formats/runs.h"

#include "core/layout.h"

namespace tolera::formats {

int64_t Runs::packed_bytes() const { return bytes * element_count(counts); }

Runs runs_of(const Dims& extent, const Layout& layout) {
  const int64_t element_bytes = size_of(layout.dtype);
  Runs runs{.bytes = element_bytes, .packed_strides = Dims::filled(extent.size(), 0)};
  const Dims axes = axes_by_stride(layout.strides);
  int64_t packed = 1;
  for (int k = axes.size() - 1; k >= 0; --k) {
    const int axis = static_cast<int>(axes[k]);
    if (layout.strides[axis] == 0) continue;
    runs.packed_strides[axis] = packed;
    packed *= extent[axis];
    if (extent[axis] == 1) continue;
    const int64_t step = layout.strides[axis] * element_bytes;
    if (runs.counts.empty() && step == runs.bytes) {
      runs.bytes *= extent[axis];
    } else {
      runs.counts.push_back(extent[axis]);
      runs.steps.push_back(step);
    }
  }
  return runs;
}

}  // namespace tolera::formats
