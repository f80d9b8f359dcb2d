#include "formats/torch/torch_tensor.h"

#include <algorithm>

#include "core/dtypes.h"
#include "core/layout.h"
#include "formats/limits.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

using Kind = PickleValue::Kind;

constexpr std::string_view kRebuild = "torch._utils._rebuild_";
constexpr std::string_view kRebuildWithType = "torch._tensor._rebuild_from_type";

constexpr std::pair<std::string_view, DType> kStorageClasses[] = {
    {"FloatStorage", DType::kF32},  {"BFloat16Storage", DType::kBF16},    {"HalfStorage", DType::kF16},
    {"DoubleStorage", DType::kF64}, {"LongStorage", DType::kI64},         {"IntStorage", DType::kI32},
    {"ShortStorage", DType::kI16},  {"CharStorage", DType::kI8},          {"ByteStorage", DType::kU8},
    {"BoolStorage", DType::kBool},  {"ComplexFloatStorage", DType::kC64}, {"ComplexDoubleStorage", DType::kC128},
    {"UntypedStorage", DType::kU8},
};

// Parts of the names of the functions that make them, and what to tell the user.
constexpr std::pair<std::string_view, std::string_view> kUnreadableKinds[] = {
    {"_sparse_", "a sparse tensor; save to_dense() instead"},
    {"_qtensor", "a quantised tensor; save dequantize() or int_repr() instead"},
    {"_meta_", "a meta tensor, which has no data"},
    {"_nested_", "a nested tensor; save unbind() instead"},
    {"_wrapper_subclass", "a wrapper subclass of Tensor, such as DTensor; save a plain tensor instead"},
    {"_load_from_bytes", "a storage written by plain pickle; save it with torch.save"},
};

// The call that makes the tensor itself, inside any that only make it a parameter or give it a type or attributes.
struct Unwrapped {
  std::string function;
  PickleNode call;
  std::vector<PickleValue> attributes;
};

Unwrapped unwrap(const Pickle& pickle, PickleValue tensor) {
  Unwrapped result;
  const auto enter = [&](PickleValue value) {
    const PickleNode& node = pickle.node(value);
    result.call = {.callee = node.callee, .arguments = node.arguments, .state = node.state};
    if (!makes_arrays(pickle.global_name(node.callee))) result.attributes.push_back(node.state);
  };
  enter(tensor);
  constexpr int kMostWrappers = 8;
  for (int depth = 0; depth <= kMostWrappers; ++depth) {
    const std::string& function = result.function = pickle.global_name(result.call.callee);
    const std::string_view kind = function.starts_with(kRebuild) ? function.c_str() + kRebuild.size() : "";
    if (function.starts_with(kRebuildWithType)) {
      const auto arguments = pickle.items(result.call.arguments, 4);
      result.attributes.push_back(arguments[3]);
      result.call = {.callee = arguments[0], .arguments = arguments[2]};
    } else if (kind == "parameter" || kind == "parameter_with_state" || kind == "device_tensor_from_cpu_tensor" ||
               kind == "device_tensor_from_numpy" || kind == "xla_tensor") {
      const auto arguments = pickle.items(result.call.arguments, 1);
      if (kind == "parameter_with_state") result.attributes.push_back(arguments.back());
      enter(arguments[0]);
    } else {
      return result;
    }
  }
  refuse("the pickle is damaged: a tensor is wrapped more than {} times", kMostWrappers);
}

DType dtype_named(const std::string& global_name) {
  try {
    return parse_dtype(global_name);
  } catch (const Error&) {
    refuse("its dtype {} is not supported", quote(global_name));
  }
}

void apply_flags(const Pickle& pickle, PickleValue flags, StoredTensor& tensor) {
  if (flags.kind == Kind::kNone) return;
  if (flags.kind != Kind::kDict || pickle.node(flags).items.size() > 16) refuse("its flags are damaged");
  const std::vector<PickleValue>& items = pickle.node(flags).items;
  for (size_t i = 0; i < items.size(); i += 2) {
    if (pickle.integer(items[i + 1]) == 0) continue;
    const std::string_view flag = pickle.text(items[i]);
    if (flag == "conj") {
      tensor.conjugated = true;
    } else if (flag == "neg" && !(kBool | kFloat8s).contains(tensor.layout.dtype)) {
      tensor.negated = true;
    } else {
      refuse("its flag {} is not supported", quote(flag));
    }
  }
}

// Returns where the view starts in the storage, in bytes.
int64_t check_view(const Layout& layout, int64_t first_element, const StorageId& id) {
  if (const auto problem = layout_problem(layout)) refuse("it {}", *problem);
  if (first_element < 0 || std::any_of(layout.strides.begin(), layout.strides.end(), [](int64_t s) { return s < 0; })) {
    refuse("the pickle is damaged: the tensor's offset or one of its strides is negative");
  }
  const int64_t elements = element_count(layout.shape);
  if (elements == 0) return 0;
  const int64_t element_bytes = size_of(layout.dtype);
  const int64_t stored = (id.bytes - id.view_offset) / element_bytes;
  if (checked_byte_range(layout)->end / element_bytes > stored - first_element) {
    refuse("shape {} with strides {} and offset {} reaches past the {} elements of its storage", layout.shape,
           layout.strides, first_element, stored);
  }
  if (elements > stored && elements > kMaxExpandedElements) {
    refuse("it expands a storage of {} elements to {}; the limit is {} (2^32)", stored, elements, kMaxExpandedElements);
  }
  return id.view_offset + first_element * element_bytes;
}

StoredTensor locate_view(const Pickle& pickle, std::span<const PickleValue> arguments, bool has_dtype,
                         const Storages& storages) {
  const StorageId id = storage_id(pickle, arguments[0]);
  if (!id.dtype) refuse("it is a quantised tensor; save dequantize() or int_repr() instead");
  const auto storage = storages.find(id.key);
  if (storage == storages.end()) refuse("its storage {} is missing from the file", quote(id.key));
  if (storage->second.bytes != id.bytes) {
    refuse("its storage {} is truncated or damaged: it should have {} bytes, but has {}", quote(id.key), id.bytes,
           storage->second.bytes);
  }
  constexpr size_t kAfterHooks = 6;
  const DType dtype = has_dtype ? dtype_named(pickle.global_name(arguments[kAfterHooks])) : *id.dtype;
  StoredTensor tensor{.layout = {dtype, pickle.dims(arguments[2]), pickle.dims(arguments[3])},
                      .place = storage->second.place,
                      .big_endian = storage->second.big_endian};
  tensor.place.offset += check_view(tensor.layout, pickle.integer(arguments[1]), id);
  const size_t flags_at = kAfterHooks + (has_dtype ? 1 : 0);
  if (arguments.size() > flags_at) apply_flags(pickle, arguments[flags_at], tensor);
  return tensor;
}

}  // namespace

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

bool makes_torch_tensors(std::string_view global_name) {
  return global_name.starts_with(kRebuild) || global_name.starts_with(kRebuildWithType) ||
         global_name == "torch.storage._load_from_bytes";
}

std::vector<PickleValue> attributes_of(const Pickle& pickle, PickleValue tensor) {
  return unwrap(pickle, tensor).attributes;
}

StoredTensor locate_tensor(const Pickle& pickle, PickleValue tensor, const Storages& storages, PickledArrays& arrays) {
  const Unwrapped inner = unwrap(pickle, tensor);
  const std::string& function = inner.function;
  if (makes_arrays(function)) return arrays.locate(inner.call);
  if (function == "torch._utils._rebuild_tensor_v2" || function == "torch._utils._rebuild_tensor") {
    return locate_view(pickle, pickle.items(inner.call.arguments, 4), false, storages);
  }
  if (function == "torch._utils._rebuild_tensor_v3") {
    return locate_view(pickle, pickle.items(inner.call.arguments, 7), true, storages);
  }
  for (const auto& [part, advice] : kUnreadableKinds) {
    if (function.find(part) != std::string::npos) refuse("it is {}", advice);
  }
  refuse("it is made by {}, which is not supported", quote(function));
}

}  // namespace tolera::formats
