#include "acl/recipe.h"

#include <algorithm>
#include <bit>

#include "acl/dtypes.h"
#include "acl/entries/chip.h"
#include "acl/entries/entries.h"
#include "core/layout.h"
#include "core/log.h"
#include "ops/registry.h"
#include "runtime/devices.h"

namespace tolera::acl {
namespace {

bool is_null(const CArgument& argument) {
  return std::visit(
      []<class T>(T value) {
        if constexpr (std::is_pointer_v<T>) return value == nullptr;
        return false;
      },
      argument);
}

// Of all but the tensors themselves.
struct ToArgument {
  std::string_view name;

  ops::Argument operator()(const aclTensor* /*tensor*/) const { return {}; }
  ops::Argument operator()(const aclTensorList* /*list*/) const { return ops::TensorList(); }
  ops::Argument operator()(const aclScalar* scalar) const { return Handles<ScalarObject>::get(scalar, name)->scalar; }
  ops::Argument operator()(const aclIntArray* ints) const { return Dims(Handles<IntArray>::get(ints, name)->values); }
  ops::Argument operator()(aclDataType type) const { return to_dtype(type, name); }
  ops::Argument operator()(const char* text) const { return std::string_view(text); }
  ops::Argument operator()(double number) const { return Scalar(number); }
  ops::Argument operator()(int64_t integer) const { return Scalar(integer); }
  ops::Argument operator()(bool flag) const { return Scalar(flag); }
};

// The bytes that a tensor of ACL_INT4 lies in. Its layout says u8, and so counts half bytes.
Layout bytes_under(const Tensor& tensor, std::string_view name) {
  if (const auto problem = layout_problem(tensor.layout, kMaxCRank)) fail(ErrorKind::kValue, "{} {}", name, *problem);
  const int64_t halves = checked_byte_range(tensor.layout)->end;
  return {DType::kU8, {halves == 0 ? 0 : halves / 2 + (halves % 2 | tensor.offset % 2)}};
}

// For a layout that a plan has accepted.
Extent extent_of(const Tensor& tensor, std::string_view name) {
  if (tensor.type == ACL_INT4) return {name, DType::kU8, tensor.offset / 2, bytes_under(tensor, name).shape[0]};
  Extent extent{name, tensor.layout.dtype, 0, checked_byte_range(tensor.layout)->end};
  int64_t end = 0;
  if (__builtin_mul_overflow(tensor.offset, size_of(extent.dtype), &extent.offset) ||
      __builtin_add_overflow(extent.offset, extent.size, &end)) {
    fail(ErrorKind::kValue, "{} has offset {}, whose reach in {} overflows 64 bits", name, tensor.offset, extent.dtype);
  }
  return extent;
}

const ops::OpDef& op_for(const CallArguments& call) {
  const CEntry& entry = call.entry_point.entry();
  const auto is_whole = [](const CallArguments::Found& found) {
    return found.object->type == ACL_INT32 || found.object->type == ACL_INT64;
  };
  const bool truncates = entry.has(kWholeQuotient) && std::all_of(call.tensors.begin(), call.tensors.end(), is_whole);
  return truncates ? ops::built_in_op("trunc_divide") : entry.op;
}

void check_unused(const CParameter& parameter, const CArgument& given) {
  const bool is_wrong = parameter.only_value ? std::get<int64_t>(given) != *parameter.only_value
                                             : parameter.may_be_null && !is_null(given);
  if (is_wrong) fail(ErrorKind::kValue, "{} is not offered; it {}", parameter.name, fate_of_unused(parameter));
}

// The default suits every dtype.
void omit_plain_alpha(plan::Binder& bound) {
  constexpr int kAlpha = 2;
  if (std::get<Scalar>(bound.arguments()[kAlpha]).value == Number(int64_t{1})) bound.set(kAlpha, {});
}

// Each tensor's tag is its number in the call. `bytes` takes the layout that stands in for one of ACL_INT4.
plan::Binder bind(const CallArguments& call, Layout& bytes) {
  const CEntry& entry = call.entry_point.entry();
  plan::Binder bound(op_for(call), &entry);
  int next = 0;
  for (int index = 0; index < std::ssize(call.given); ++index) {
    const CParameter& parameter = entry.parameters[index];
    if (parameter.position == CParameter::kUnused) check_unused(parameter, call.given[index]);
    if (parameter.position == CParameter::kUnused || is_null(call.given[index])) continue;
    bound.set(parameter.position, std::visit(ToArgument{parameter.name}, call.given[index]));
    for (; next < call.tensors.size() && call.tensors[next].index == index; ++next) {
      const Tensor& tensor = *call.tensors[next].object;
      const bool has_half_bytes = tensor.type == ACL_INT4 && entry.half_bytes && parameter.name == "weight";
      if (has_half_bytes) {
        bytes = bytes_under(tensor, parameter.name);
        bound.set(*entry.half_bytes,
                  joined_dims(joined_dims(tensor.layout.shape, tensor.layout.strides), {tensor.offset % 2}));
      } else {
        to_dtype(tensor.type, parameter.name);
      }
      if (!entry.has(kBlockedWeights) || tensor.format != ACL_FORMAT_FRACTAL_NZ)
        require_plain_format(tensor.format, parameter.name);
      bound.set_tensor(parameter.position, has_half_bytes ? bytes : tensor.layout, nullptr, next);
    }
  }
  if (entry.has(kPlainAlpha)) omit_plain_alpha(bound);
  if (entry.has(kInPlace)) bound.set_tensor(entry.op.output_position(), call.tensors[0].object->layout, nullptr, 0);
  return bound;
}

std::shared_ptr<const Recipe> make_recipe(const CallArguments& call) {
  const CEntry& entry = call.entry_point.entry();
  Layout bytes;
  const plan::Binder bound = bind(call, bytes);
  TOLERA_LOG(kDebug, "{}GetWorkspaceSize({})", entry.name, ops::describe_arguments(entry.op, bound.arguments()));
  require_chip_support(bound);

  auto recipe = std::make_shared<Recipe>();
  recipe->entry_point = &call.entry_point;
  // All devices are of one kind, and this phase needs no current one.
  const runtime::Device& device = runtime::device(0);
  recipe->plan = bound.plan(device.backend(), kMaxCRank);
  recipe->plan.remark_on = chip_fallback;
  recipe->workspace_bytes = device.workspace_bytes(recipe->plan);
  for (const plan::Binder::Tensor& tensor : bound.tensors()) recipe->role_of_slot.push_back(tensor.tag);
  for (const CallArguments::Found& tensor : call.tensors) {
    const CParameter& parameter = entry.parameters[tensor.index];
    const bool is_input = !parameter.is_written || tensor.index == 0;
    Extent extent = extent_of(*tensor.object, parameter.name);
    if (entry.has(kUnaligned) && parameter.position > entry.op.output_position()) extent.dtype = DType::kU8;
    recipe->roles.push_back({extent, is_input, parameter.is_written});
  }
  return recipe;
}

// Everything that make_recipe looks at, as words.
class Key {
 public:
  explicit Key(const CallArguments& call) {
    add(reinterpret_cast<intptr_t>(&call.entry_point));
    add(reinterpret_cast<intptr_t>(&current_chip()));
    add(call.tensors.size());
    for (const CallArguments::Found& found : call.tensors) {
      const Tensor& tensor = *found.object;
      add(int64_t{tensor.type} << 32 | static_cast<uint32_t>(tensor.format));
      add(tensor.offset);
      add(found.index << 8 | tensor.layout.shape.size());
      const int64_t* stride = tensor.layout.strides.begin();
      for (const int64_t size : tensor.layout.shape) {
        add(size);
        add(*stride++);
      }
    }
    for (const CArgument& argument : call.given) std::visit([this](auto value) { add_argument(value); }, argument);
  }

  // False for a call that has a stale handle, or too much to be worth remembering.
  bool is_complete() const { return is_complete_; }
  std::span<const int64_t> words() const { return {words_.data(), size_}; }

  uint64_t hash() const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    uint64_t hash = 0;
    for (const int64_t word : words()) hash = std::rotl(hash, 7) + word;
    return (hash ^ hash >> 32) * kGoldenRatio >> 32;
  }

 private:
  void add(int64_t word) {
    if (size_ < words_.size()) {
      words_[size_++] = word;
    } else {
      is_complete_ = false;
    }
  }
  template <class List>
  void add_list(const List& list) {
    add(list.size());
    for (auto item : list) add(static_cast<std::make_unsigned_t<decltype(item)>>(item));
  }

  void add_argument(const aclTensor* /*tensor*/) {}
  void add_argument(const aclTensorList* /*list*/) {}
  void add_argument(const char* text) { add_list(std::string_view(text != nullptr ? text : "")); }
  void add_argument(int64_t integer) { add(integer); }
  void add_argument(bool flag) { add(flag ? 1 : 0); }
  void add_argument(aclDataType type) { add(type); }
  void add_argument(double number) { add(std::bit_cast<int64_t>(number)); }
  void add_argument(const aclIntArray* handle) {
    if (handle == nullptr) return add(-1);
    const auto array = Handles<IntArray>::find(handle);
    if (array) return add_list(array->values);
    is_complete_ = false;
  }
  void add_argument(const aclScalar* handle) {
    if (handle == nullptr) return add(-1);
    const auto object = Handles<ScalarObject>::find(handle);
    is_complete_ = is_complete_ && object;
    if (!object) return;
    add(static_cast<int64_t>(object->scalar.dtype));
    for (const int64_t word : object->bits) add(word);
  }

  std::array<int64_t, 128> words_;  // left uninitialised: most calls fill a fifth of it
  size_t size_ = 0;
  bool is_complete_ = true;
};

struct CacheLine {
  runtime::SpinLock lock;
  std::vector<int64_t> key;
  std::shared_ptr<const Recipe> recipe;
};

CacheLine& cache_line_for(const Key& key) {
  static auto& lines = *new std::array<CacheLine, 512>;
  return lines[key.hash() % lines.size()];
}

}  // namespace

CallArguments::CallArguments(const EntryPoint& entry_point, std::span<const CArgument> given)
    : entry_point(entry_point), given(given) {
  const int count = static_cast<int>(given.size());
  for (int i = 0; i < count; ++i) {
    if (const auto* tensor = std::get_if<const aclTensor*>(&given[i]); tensor != nullptr && *tensor != nullptr) {
      tensors.emplace_back(*tensor, i);
    } else if (is_null(given[i])) {
      const CParameter& parameter = entry_point.entry().parameters[i];
      if (!parameter.may_be_null) fail(ErrorKind::kNull, "{} is null", parameter.name);
    } else if (const auto* list = std::get_if<const aclTensorList*>(&given[i])) {
      add_list(*list, i);
    }
  }
  Handles<Tensor>::find_each(tensors);
  for (const Found& found : tensors) {
    if (!found.object) Handles<Tensor>::refuse(found.handle, entry_point.entry().parameters[found.index].name);
  }
}

void CallArguments::add_list(const aclTensorList* handle, int index) {
  const std::string_view name = entry_point.entry().parameters[index].name;
  const auto list = Handles<TensorList>::get(handle, name);
  for (size_t item = 0; item < list->values.size(); ++item) {
    if (list->values[item] == nullptr) fail(ErrorKind::kNull, "{}[{}] is null", name, item);
    tensors.emplace_back(list->values[item], index);
  }
}

std::shared_ptr<const Recipe> recipe_for(const CallArguments& call) {
  const Key key(call);
  // The log shows the arguments of every call.
  if (!key.is_complete() || log_level() <= LogLevel::kDebug) return make_recipe(call);
  const std::span<const int64_t> words = key.words();
  CacheLine& line = cache_line_for(key);
  {
    const std::lock_guard lock(line.lock);
    if (std::equal(words.begin(), words.end(), line.key.begin(), line.key.end())) return line.recipe;
  }
  std::shared_ptr<const Recipe> recipe = make_recipe(call);
  const std::lock_guard lock(line.lock);
  line.key.assign(words.begin(), words.end());
  line.recipe = recipe;
  return recipe;
}

}  // namespace tolera::acl
