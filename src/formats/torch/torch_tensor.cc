#include "formats/torch/torch_tensor.h"

#include "core/dtypes.h"
#include "core/layout.h"
#include "formats/encodings/sub_byte.h"
#include "formats/pickle/pickled_array.h"
#include "formats/refuse.h"
#include "formats/torch/torch_legacy.h"

namespace tolera::formats {
namespace {

using Kind = PickleValue::Kind;

constexpr std::string_view kRebuild = "torch._utils._rebuild_";
constexpr std::string_view kRebuildWithType = "torch._tensor._rebuild_from_type";
constexpr std::string_view kRebuildOnNpu = "torch_npu.utils.storage._rebuild_npu_tensor";
constexpr std::string_view kLoadFromBytes = "torch.storage._load_from_bytes";
constexpr size_t kAfterHooks = 6;  // among the arguments that rebuild a tensor

// Parts of the names of the functions that make them, and what to tell the user.
constexpr std::pair<std::string_view, std::string_view> kUnreadableKinds[] = {
    {"_sparse_", "a sparse tensor; save to_dense() instead"},
    {"_qtensor", "a quantised tensor; save dequantize() or int_repr() instead"},
    {"_meta_", "a meta tensor, which has no data"},
    {"_nested_", "a nested tensor; save unbind() instead"},
    {"_load_from_bytes", "a bare storage, which has no shape; save a tensor instead"},
};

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

// Each byte is two neighbours along the last axis.
StoredTensor unpacked_f4(const StoredTensor& pairs) {
  Dims shape = pairs.layout.shape;
  if (!is_dense(shape, pairs.layout.strides)) refuse("it is a strided view of packed fp4; save contiguous() instead");
  if (shape.empty()) shape.push_back(1);
  int64_t& last = shape[shape.size() - 1];
  if (__builtin_mul_overflow(last, 2, &last)) refuse("the pickle is damaged: its shape overflows");
  dense_byte_count(kF4.dtype, shape);
  return encoded_tensor(kF4, shape, {pairs.place.bytes, pairs.place.offset});
}

}  // namespace

bool makes_torch_tensors(std::string_view global_name) {
  return global_name.starts_with(kRebuild) || global_name.starts_with(kRebuildWithType) ||
         global_name == kRebuildOnNpu || global_name == kLoadFromBytes;
}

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

StoredTensor TensorLocator::locate(PickleValue tensor) {
  const Pickle& pickle = saved_.pickle;
  const Unwrapped inner = unwrap(pickle, tensor);
  const std::string& function = inner.function;
  if (makes_arrays(function)) return locate_array(pickle, inner.call, told_, strings_);
  if (function == kRebuildOnNpu) return locate_view(pickle.items(inner.call.arguments, 4), std::nullopt);
  if (function == "torch._utils._rebuild_tensor_v3") return locate_typed_view(pickle.items(inner.call.arguments, 7));
  if (function == "torch._utils._rebuild_tensor_v2" || function == "torch._utils._rebuild_tensor") {
    const auto arguments = pickle.items(inner.call.arguments, 4);
    StoredTensor stored = locate_view(arguments, std::nullopt);
    if (arguments.size() > kAfterHooks) apply_flags(pickle, arguments[kAfterHooks], stored);
    return stored;
  }
  if (function == kRebuildWrapperSubclass) {
    refuse("it is a {}, a subclass of Tensor that wraps its values; save a plain tensor instead",
           quote(pickle.global_name(pickle.items(inner.call.arguments, 1)[0])));
  }
  for (const auto& [part, advice] : kUnreadableKinds) {
    if (function.find(part) != std::string::npos) refuse("it is {}", advice);
  }
  refuse("it is made by {}, which is not supported", quote(function));
}

TensorLocator::TypedStorage TensorLocator::storage_in(const SavedObject& saved, PickleValue id) {
  const StorageId described = storage_id(saved.pickle, id);
  if (!described.dtype) refuse("it is a quantised tensor; save dequantize() or int_repr() instead");
  Storage storage = saved.storage(described);
  storage.place.offset += described.view_offset;
  storage.bytes -= described.view_offset;
  return {storage, *described.dtype};
}

// Outside torch.save, a storage is pickled as the bytes of a legacy file.
TensorLocator::TypedStorage TensorLocator::storage_of(PickleValue value) {
  const Pickle& pickle = saved_.pickle;
  if (pickle.callee_name(value) != kLoadFromBytes) return storage_in(saved_, value);
  const PickledBytes::Content& content = strings_.of(pickle.items(pickle.node(value).arguments, 1)[0]);
  if (!embedded_.contains(&content)) {
    const SavedObject inner = load_legacy_torch(*content.bytes());
    TypedStorage found = storage_in(inner, inner.pickle.root());
    found.storage.place = {content.bytes, found.storage.place.offset};
    embedded_.emplace(&content, std::move(found));
  }
  return embedded_.at(&content);
}

StoredTensor TensorLocator::locate_view(std::span<const PickleValue> arguments, std::optional<DType> dtype) {
  const Pickle& pickle = saved_.pickle;
  const TypedStorage typed = storage_of(arguments[0]);
  const Layout layout(dtype.value_or(typed.dtype), pickle.dims(arguments[2]), pickle.dims(arguments[3]));
  return view_of(typed.storage, layout, pickle.integer(arguments[1]));
}

StoredTensor TensorLocator::locate_typed_view(std::span<const PickleValue> arguments) {
  const std::string dtype = saved_.pickle.global_name(arguments[kAfterHooks]);
  if (dtype == "torch.float4_e2m1fn_x2") return unpacked_f4(locate_view(arguments, DType::kU8));
  StoredTensor stored = locate_view(arguments, torch_dtype(dtype));
  if (arguments.size() > kAfterHooks + 1) apply_flags(saved_.pickle, arguments[kAfterHooks + 1], stored);
  return stored;
}

}  // namespace tolera::formats
