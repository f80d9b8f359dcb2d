#include "formats/torch/torch_storage.h"

#include <algorithm>

#include "core/dtypes.h"
#include "core/layout.h"
#include "formats/limits.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

using Kind = PickleValue::Kind;

constexpr std::pair<std::string_view, DType> kStorageClasses[] = {
    {"FloatStorage", DType::kF32},  {"BFloat16Storage", DType::kBF16},    {"HalfStorage", DType::kF16},
    {"DoubleStorage", DType::kF64}, {"LongStorage", DType::kI64},         {"IntStorage", DType::kI32},
    {"ShortStorage", DType::kI16},  {"CharStorage", DType::kI8},          {"ByteStorage", DType::kU8},
    {"BoolStorage", DType::kBool},  {"ComplexFloatStorage", DType::kC64}, {"ComplexDoubleStorage", DType::kC128},
    {"UntypedStorage", DType::kU8},
};

}  // namespace

const Storage& SavedObject::storage(const StorageId& id) const {
  const auto found = storages.find(std::string(id.key));
  if (found == storages.end()) refuse("its storage {} is missing from the file", quote(id.key));
  if (found->second.bytes != id.bytes) {
    refuse("its storage {} is truncated or damaged: it should have {} bytes, but has {}", quote(id.key), id.bytes,
           found->second.bytes);
  }
  return found->second;
}

bool is_class_id(const Pickle& pickle, PickleValue id) {
  return pickle.text(pickle.items(pickle.node(id).arguments, 1)[0]) == "module";
}

StorageId storage_id(const Pickle& pickle, PickleValue id) {
  if (id.kind != Kind::kPersistentId) refuse("its data is not a storage of this file");
  const auto fields = pickle.items(pickle.node(id).arguments, 5);
  const std::string global = pickle.global_name(fields[1]);
  const std::string_view type = std::string_view(global).substr(global.rfind('.') + 1);
  StorageId storage{.key = pickle.text(fields[2])};
  for (const auto& [name, dtype] : kStorageClasses) {
    if (type == name) storage.dtype = dtype;
  }
  const bool quantised = type.starts_with("QInt") || type.starts_with("QUInt");
  if (!storage.dtype && !quantised) refuse("the storage class {} is not supported", quote(global));
  storage.element_bytes = storage.dtype ? size_of(*storage.dtype) : type == "QInt32Storage" ? 4 : 1;

  const int64_t count = pickle.integer(fields[4]);
  const bool is_view = fields.size() > 5 && fields[5].kind != Kind::kNone;
  const int64_t first = is_view ? pickle.integer(pickle.items(fields[5], 2)[1]) : 0;
  if (first < 0 || first > count || __builtin_mul_overflow(count, storage.element_bytes, &storage.bytes) ||
      storage.key.size() > 256) {
    refuse("the pickle is damaged: storage {} with {} elements is not possible", quote(storage.key), count);
  }
  storage.view_offset = first * storage.element_bytes;
  return storage;
}

std::vector<StorageId> storage_ids(const Pickle& pickle) {
  std::vector<StorageId> ids;
  for (const PickleValue id : pickle.persistent_ids()) {
    if (!is_class_id(pickle, id)) ids.push_back(storage_id(pickle, id));
  }
  return ids;
}

StoredTensor view_of(const Storage& storage, const Layout& layout, int64_t first_element) {
  if (const auto problem = layout_problem(layout)) refuse("it {}", *problem);
  if (first_element < 0 || std::any_of(layout.strides.begin(), layout.strides.end(), [](int64_t s) { return s < 0; })) {
    refuse("the file is damaged: the tensor's offset or one of its strides is negative");
  }
  StoredTensor tensor{.layout = layout, .place = storage.place, .big_endian = storage.big_endian};
  const int64_t elements = element_count(layout.shape);
  if (elements == 0) return tensor;
  const int64_t element_bytes = size_of(layout.dtype);
  const int64_t stored = storage.bytes / element_bytes;
  if (checked_byte_range(layout)->end / element_bytes > stored - first_element) {
    refuse("shape {} with strides {} and offset {} reaches past the {} elements of its storage", layout.shape,
           layout.strides, first_element, stored);
  }
  if (elements > stored && elements > kMaxExpandedElements) {
    refuse("it expands a storage of {} elements to {}; the limit is {} (2^32)", stored, elements, kMaxExpandedElements);
  }
  tensor.place.offset += first_element * element_bytes;
  return tensor;
}

DType torch_dtype(const std::string& global_name) {
  try {
    return parse_dtype(global_name);
  } catch (const Error&) {
    refuse("its dtype {} is not supported", quote(global_name));
  }
}

}  // namespace tolera::formats
