#include "acl/recipe.h"

#include <bit>

#include "acl/dtypes.h"
#include "core/layout.h"
#include "core/log.h"
#include "acl/entries/chip.h"
#include "runtime/trace.h"
#include "runtime/devices.h"

namespace tolera::acl {
namespace {

using Kind = ops::Param::Kind;

bool is_in_place(const EntryPoint& entry_point) { return (entry_point.entry().quirks & ops::kInPlace) != 0; }

// The output of an in-place entry is not an argument of its own.
const ops::Param& param_of(const EntryPoint& entry_point, int position) {
  const auto& params = entry_point.op().params;
  const auto is_output = [](const ops::Param& param) { return param.kind == Kind::kOutput; };
  const bool follows_output = std::any_of(params.begin(), params.begin() + position + 1, is_output);
  return params[position + (follows_output && is_in_place(entry_point) ? 1 : 0)];
}

bool is_null(const CArgument& argument) {
  return std::visit(
      []<class T>(T value) {
        if constexpr (std::is_pointer_v<T>) return value == nullptr;
        return false;
      },
      argument);
}

ops::Argument to_argument(const CArgument& argument, std::string_view name) {
  if (const auto* scalar = std::get_if<const aclScalar*>(&argument)) {
    return Handles<ScalarObject>::get(*scalar, name)->scalar;
  }
  if (const auto* ints = std::get_if<const aclIntArray*>(&argument)) {
    return Dims(Handles<IntArray>::get(*ints, name)->values);
  }
  if (const auto* type = std::get_if<aclDataType>(&argument)) return to_dtype(*type, name);
  if (const auto* flag = std::get_if<bool>(&argument)) return Scalar(*flag);
  return Scalar(std::get<double>(argument));
}

// For a layout that a plan has accepted.
Extent extent_of(const Tensor& tensor, std::string_view name) {
  Extent extent{name, tensor.layout.dtype, 0, checked_byte_range(tensor.layout)->end};
  int64_t end = 0;
  if (__builtin_mul_overflow(tensor.offset, size_of(extent.dtype), &extent.offset) ||
      __builtin_add_overflow(extent.offset, extent.size, &end)) {
    fail(ErrorKind::kValue, "{} has offset {}, whose reach in {} overflows 64 bits", name, tensor.offset, extent.dtype);
  }
  return extent;
}

std::shared_ptr<const Recipe> make_recipe(const CallArguments& call) {
  const ops::OpDef& op = call.entry_point.op();
  const ops::Entry& entry = call.entry_point.entry();
  const bool in_place = is_in_place(call.entry_point);
  auto recipe = std::make_shared<Recipe>();
  recipe->entry_point = &call.entry_point;

  std::array<ops::Argument, ops::kMaxParams> storage;
  const std::span<ops::Argument> arguments(storage.data(), op.params.size());
  for (int i = 0, position = 0; i < op.params.size(); ++i) {
    const ops::Param& param = op.params[i];
    if (in_place && param.kind == Kind::kOutput) {
      arguments[i] = arguments[0];
      recipe->role_of_slot.push_back(0);
    } else if (const CArgument& given = call.given[position++]; std::holds_alternative<const aclTensor*>(given)) {
      const Tensor& tensor = *call.tensors[recipe->roles.size()];
      to_dtype(tensor.type, param.name);
      require_plain_format(tensor.format, param.name);
      arguments[i] = &tensor.layout;
      const bool is_output = param.kind == Kind::kOutput || (in_place && i == 0);
      recipe->role_of_slot.push_back(recipe->roles.size());
      recipe->roles.push_back({{param.name}, !is_output || i == 0, is_output});
    } else {
      arguments[i] = to_argument(given, param.name);
    }
  }
  TOLERA_LOG(kDebug, "{}GetWorkspaceSize({})", entry.name, plan::describe_arguments(op, arguments));

  plan::require_chip_support(op, arguments, &entry);
  recipe->plan = plan::make_plan(op, arguments, &entry, kMaxCRank);
  // All devices are of one kind, and this phase needs no current one.
  recipe->plan.workspace_bytes = runtime::device(0).workspace_bytes(recipe->plan);
  for (int i = 0; i < recipe->roles.size(); ++i) {
    recipe->roles[i].extent = extent_of(*call.tensors[i], recipe->roles[i].extent.name);
  }
  return recipe;
}

// Everything that make_recipe looks at, as words.
class Key {
 public:
  explicit Key(const CallArguments& call) {
    add(reinterpret_cast<intptr_t>(&call.entry_point));
    add(reinterpret_cast<intptr_t>(&plan::current_chip()));
    for (const std::shared_ptr<Tensor>& tensor : call.tensors) {
      add(int64_t{tensor->type} << 32 | static_cast<uint32_t>(tensor->format));
      add(tensor->offset);
      add_list(tensor->layout.shape);
      add_list(tensor->layout.strides);
    }
    for (const CArgument& argument : call.given) std::visit([this](auto value) { add_argument(value); }, argument);
  }

  // False for a call that make_recipe will refuse: it has a stale handle, or lists that are too long.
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
    for (const int64_t word : list) add(word);
  }

  void add_argument(const aclTensor* /*tensor*/) {}
  void add_argument(bool flag) { add(flag ? 1 : 0); }
  void add_argument(aclDataType type) { add(type); }
  void add_argument(double number) { add(std::bit_cast<int64_t>(number)); }
  void add_argument(const aclIntArray* handle) {
    const auto array = Handles<IntArray>::find(handle);
    if (array) return add_list(array->values);
    is_complete_ = false;
  }
  void add_argument(const aclScalar* handle) {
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
    if (is_null(given[i])) fail(ErrorKind::kNull, "{} is null", param_of(entry_point, i).name);
  }
  for (int i = 0; i < count; ++i) {
    const auto* handle = std::get_if<const aclTensor*>(&given[i]);
    if (handle == nullptr) continue;
    tensors.push_back(nullptr);
    std::shared_ptr<Tensor>& tensor = tensors[tensors.size() - 1];
    tensor = Handles<Tensor>::find(*handle);
    if (!tensor) Handles<Tensor>::refuse(*handle, param_of(entry_point, i).name);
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
