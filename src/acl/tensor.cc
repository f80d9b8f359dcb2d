#include <algorithm>

#include "acl/arguments.h"
#include "acl/dtypes.h"

using namespace tolera;
using namespace tolera::acl;

namespace {

std::shared_ptr<Tensor> tensor_of(const aclTensor* tensor) { return Handles<Tensor>::get(tensor, "tensor"); }

Dims checked_dims(const int64_t* values, uint64_t count, std::string_view name) {
  if (count > kMaxRank) fail(ErrorKind::kValue, "{} has {} entries; the limit is {}", name, count, kMaxRank);
  Dims dims(array_of(values, count, name));
  if (std::any_of(dims.begin(), dims.end(), [](int64_t value) { return value < 0; })) {
    fail(ErrorKind::kValue, "{} is {}; no entry may be negative", name, dims);
  }
  return dims;
}

// That of an axis of size 1 is never used, and llama.cpp leaves one uninitialised.
Dims checked_strides(const int64_t* values, const Dims& shape) {
  Dims strides(std::span(values, shape.size()));
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (strides[axis] < 0 && shape[axis] != 1)
      fail(ErrorKind::kValue, "stride is {}; no entry may be negative", strides);
  }
  return strides;
}

Tensor make_tensor(const int64_t* view_dims, uint64_t rank, aclDataType type, const int64_t* stride, int64_t offset,
                   aclFormat format, const int64_t* storage_dims, uint64_t storage_rank, void* data) {
  const Dims shape = checked_dims(view_dims, rank, "viewDims");
  const Dims strides = stride != nullptr ? checked_strides(stride, shape) : dense_strides(shape);
  if (offset < 0) fail(ErrorKind::kValue, "offset is {}; it must be at least 0", offset);
  const Dims storage_shape = checked_dims(storage_dims, storage_dims != nullptr ? storage_rank : 0, "storageDims");
  return {type, format, Layout(find_dtype(type).value_or(DType::kU8), shape, strides), offset, storage_shape, data};
}

void hand_out(const Dims& dims, int64_t** values, uint64_t* count) {
  required(values, "the pointer for the array");
  required(count, "the pointer for its length");
  *values = new int64_t[dims.size()];
  std::copy(dims.begin(), dims.end(), *values);
  *count = dims.size();
}

}  // namespace

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType, const int64_t* stride,
                           int64_t offset, aclFormat format, const int64_t* storageDims, uint64_t storageDimsNum,
                           void* tensorData) {
  return create<aclTensor>([&] {
    return make_tensor(viewDims, viewDimsNum, dataType, stride, offset, format, storageDims, storageDimsNum,
                       tensorData);
  });
}

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                          const int64_t* stride, int64_t offset, aclFormat format, const int64_t* storageDims,
                          uint64_t storageDimsNum, void* tensorData) {
  return guard_aclnn([&] {
    const auto object = tensor_of(tensor);
    const uint64_t move_count = object->move_count;  // executors have noted it
    *object =
        make_tensor(viewDims, viewDimsNum, dataType, stride, offset, format, storageDims, storageDimsNum, tensorData);
    object->move_count = move_count;
  });
}

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* viewDimsNum) {
  return guard_aclnn([&] { hand_out(tensor_of(tensor)->layout.shape, viewDims, viewDimsNum); });
}

aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** stridesValue, uint64_t* stridesNum) {
  return guard_aclnn([&] { hand_out(tensor_of(tensor)->layout.strides, stridesValue, stridesNum); });
}

aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** storageDims, uint64_t* storageDimsNum) {
  return guard_aclnn([&] { hand_out(tensor_of(tensor)->storage_shape, storageDims, storageDimsNum); });
}

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return guard_aclnn([&] { *required(offset, "offset") = tensor_of(tensor)->offset; });
}

aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return guard_aclnn([&] { *required(format, "format") = tensor_of(tensor)->format; });
}

aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
  return guard_aclnn([&] { *required(dataType, "dataType") = tensor_of(tensor)->type; });
}

aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr) {
  return guard_aclnn([&] { *required(addr, "addr") = tensor_of(tensor)->base; });
}

aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* addr) {
  return guard_aclnn([&] {
    const auto object = tensor_of(tensor);
    object->base = addr;
    ++object->move_count;
  });
}
