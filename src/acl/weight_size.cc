#include "acl/arguments.h"
#include "acl/dtypes.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "core/layout.h"

using namespace tolera;
using namespace tolera::acl;

aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* shape, aclDataType dtype, uint64_t* size) {
  return guard_aclnn([&] {
    required(size, "size");
    const Dims sizes(Handles<IntArray>::get(required(shape, "shape"), "shape")->values);
    if (sizes.size() < 2 || !checked_byte_count(to_dtype(dtype, "dtype"), sizes)) {
      fail(ErrorKind::kValue, "shape is {}, which is that of no weight", sizes);
    }
    *size = element_count(sizes);
  });
}
