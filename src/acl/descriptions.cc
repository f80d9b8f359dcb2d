// Tensor descriptions and data buffers.
#include "acl/descriptions.h"

#include "core/layout.h"

using namespace tolera;
using namespace tolera::acl;

namespace {

std::shared_ptr<Description> description_of(const aclTensorDesc* desc) {
  return Handles<Description>::get(desc, "desc");
}

std::shared_ptr<DataBuffer> buffer_of(const aclDataBuffer* buffer) {
  return Handles<DataBuffer>::get(buffer, "dataBuffer");
}

Dims checked_shape(int count, const int64_t* dims) {
  if (count > kMaxRank) fail(ErrorKind::kValue, "numDims is {}; the limit is {}", count, kMaxRank);
  Dims shape(array_of(dims, count, "dims"));
  const int64_t lowest = count == 1 ? ops::kUnknownRank : ops::kUnknownSize;
  if (std::any_of(shape.begin(), shape.end(), [&](int64_t size) { return size < lowest; })) {
    fail(ErrorKind::kValue, "dims is {}; a dimension is at least 0 or is -1, and -2 must stand alone", shape);
  }
  return shape;
}

size_t scaled_element_count(const Description& description, size_t scale) {
  if (!description.is_known()) return 0;
  const std::optional<int64_t> count = checked_byte_count(DType::kU8, description.shape);
  size_t result = 0;
  if (!count || __builtin_mul_overflow(*count, scale, &result)) {
    fail(ErrorKind::kValue, "the size of {} overflows 64 bits", description.shape);
  }
  return result;
}

int checked_axis(const Description& description, size_t index) {
  if (index >= static_cast<size_t>(description.shape.size())) {
    fail(ErrorKind::kValue, "index is {}, but the shape is {}", index, description.shape);
  }
  return static_cast<int>(index);
}

int64_t dimension_of(const aclTensorDesc* desc, size_t index) {
  const auto description = description_of(desc);
  return description->shape[checked_axis(*description, index)];
}

}  // namespace

aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims, aclFormat format) {
  return create<aclTensorDesc>([&] { return Description{dataType, format, checked_shape(numDims, dims)}; });
}

void aclDestroyTensorDesc(const aclTensorDesc* desc) {
  if (desc != nullptr) guard([&] { Handles<Description>::take(desc, "desc"); });
}

aclDataType aclGetTensorDescType(const aclTensorDesc* desc) {
  return value_or(ACL_DT_UNDEFINED, [&] { return description_of(desc)->type; });
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
  return value_or(ACL_FORMAT_UNDEFINED, [&] { return description_of(desc)->format; });
}

size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
  return value_or<size_t>(0, [&] {
    const auto description = description_of(desc);
    return scaled_element_count(*description, aclDataTypeSize(description->type));
  });
}

size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
  return value_or<size_t>(0, [&] { return scaled_element_count(*description_of(desc), 1); });
}

size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) {
  return value_or<size_t>(0, [&]() -> size_t {
    const auto description = description_of(desc);
    return description->has_unknown_rank() ? ACL_UNKNOWN_RANK : description->shape.size();
  });
}

int64_t aclGetTensorDescDim(const aclTensorDesc* desc, size_t index) {
  return value_or<int64_t>(-1, [&] { return dimension_of(desc, index); });
}

aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
  return guard([&] { *required(dimSize, "dimSize") = dimension_of(desc, index); });
}

aclError aclSetTensorShapeRange(aclTensorDesc* desc, size_t dimsCount,
                                int64_t dimsRange[][ACL_TENSOR_SHAPE_RANGE_NUM]) {
  return guard([&] {
    const auto description = description_of(desc);
    if (description->has_unknown_rank()) return;
    if (dimsCount != static_cast<size_t>(description->shape.size())) {
      fail(ErrorKind::kValue, "dimsCount is {}, but the shape is {}", dimsCount, description->shape);
    }
    std::vector<SizeRange> ranges;
    for (const auto& [min, max] : array_of(dimsRange, dimsCount, "dimsRange")) {
      if (min < 0 || (max < min && max != ops::kUnknownSize)) {
        fail(ErrorKind::kValue, "dimsRange[{}] is [{}, {}], which is no range of sizes", ranges.size(), min, max);
      }
      ranges.push_back({min, max});
    }
    description->ranges = std::move(ranges);
  });
}

aclError aclGetTensorDescDimRange(const aclTensorDesc* desc, size_t index, size_t dimRangeNum, int64_t* dimRange) {
  return guard([&] {
    required(dimRange, "dimRange");
    if (dimRangeNum < ACL_TENSOR_SHAPE_RANGE_NUM)
      fail(ErrorKind::kValue, "dimRangeNum is {}; it must be 2", dimRangeNum);
    const auto description = description_of(desc);
    const SizeRange range = description->range(checked_axis(*description, index));
    dimRange[0] = range.min;
    dimRange[1] = range.max;
  });
}

void aclSetTensorDescName(aclTensorDesc* desc, const char* name) {
  guard([&] { description_of(desc)->name = required(name, "name"); });
}

const char* aclGetTensorDescName(aclTensorDesc* desc) {
  return value_or<const char*>("", [&] { return description_of(desc)->name.c_str(); });
}

aclError aclSetTensorFormat(aclTensorDesc* desc, aclFormat format) {
  return guard([&] { description_of(desc)->storage_format = format; });
}

// With a plain format, the storage shape changes no address.
aclError aclSetTensorShape(aclTensorDesc* desc, int numDims, const int64_t* dims) {
  return guard([&] {
    description_of(desc);
    checked_shape(numDims, dims);
  });
}

aclError aclSetTensorPlaceMent(aclTensorDesc* desc, aclMemType memType) {
  return guard([&] { description_of(desc)->is_on_host = memType != ACL_MEMTYPE_DEVICE; });
}

aclError aclSetTensorConst(aclTensorDesc* desc, void* dataBuffer, size_t length) {
  return guard([&] {
    const auto bytes = array_of(static_cast<const std::byte*>(dataBuffer), length, "dataBuffer");
    description_of(desc)->constant = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
  });
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
  return create<aclDataBuffer>([&] { return DataBuffer{data, size}; });
}

aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
  return guard([&] { Handles<DataBuffer>::take(dataBuffer, "dataBuffer"); });
}

aclError aclUpdateDataBuffer(aclDataBuffer* dataBuffer, void* data, size_t size) {
  return guard([&] { *buffer_of(dataBuffer) = {data, size}; });
}

void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) {
  return value_or<void*>(nullptr, [&] { return buffer_of(dataBuffer)->data; });
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) {
  return value_or<size_t>(0, [&] { return buffer_of(dataBuffer)->size; });
}

uint32_t aclGetDataBufferSize(const aclDataBuffer* dataBuffer) {
  return static_cast<uint32_t>(aclGetDataBufferSizeV2(dataBuffer));
}
