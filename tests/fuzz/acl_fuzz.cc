// Calls every operator of the C interface, in two phases or by name, with arbitrary descriptors over two small blocks.
// A call may be refused, with a message. One that is accepted must run or name a bad value, and stay inside the blocks.
#include <malloc.h>
#include <sanitizer/asan_interface.h>

#include <cstdio>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <map>
#include <sstream>

#include "acl/acl.h"
#include "acl/acl_op_compiler.h"
#include "acl/dtypes.h"
#include "acl/entries/entries.h"
#include "acl/executor.h"
#include "aclnn/opdev/op_errno.h"
#include "choices.h"
#include "ops/elementwise.h"
#include "ops/registry.h"

namespace {

using namespace tolera;
using namespace tolera::fuzz;
using Kind = ops::Param::Kind;

constexpr size_t kWorkspaceBytes = size_t{1} << 20;
// A view with stride 0 fits a block at any size, and would rightly take for ever.
constexpr double kMostElementsRun = 4096;

std::byte* input_block;
std::byte* output_block;
void* workspace_block;
std::deque<acl::EntryPoint> entry_points;

void require(bool holds) {
  if (holds) return;
  const char* const message = aclGetRecentErrMsg();
  std::fprintf(stderr, "last message: %s\n", message != nullptr ? message : "none");
  std::abort();
}

std::string refusal(int status) {
  require(status != ACLNN_ERR_INNER && status != ACL_ERROR_INTERNAL_ERROR);
  const char* const message = aclGetRecentErrMsg();
  require(message != nullptr);
  return message;
}

bool accepted(int status) {
  if (status != 0) refusal(status);
  return status == 0;
}

std::byte* allocate_block() {
  void* block = nullptr;
  require(aclrtMalloc(&block, kBlockBytes, ACL_MEM_MALLOC_HUGE_FIRST) == 0);
  auto* const start = static_cast<std::byte*>(block);
  ASAN_POISON_MEMORY_REGION(start + kBlockBytes, malloc_usable_size(block) - kBlockBytes);
  return start;
}

std::byte* address_for(Choices& choose, bool is_output) {
  return choose.address(is_output ? output_block : input_block, input_block);
}

// Destroys the objects of one call.
class Owner {
 public:
  ~Owner() {
    for (const auto& destroy : destroyers_) destroy();
  }

  template <class T, class Destroy>
  T* keep(T* object, Destroy destroy) {
    destroyers_.emplace_back([=] { destroy(object); });
    return object;
  }

 private:
  std::vector<std::function<void()>> destroyers_;
};

bool is_small(const Integers& shape) {
  double elements = 1;
  for (const int64_t size : shape) elements = size == 0 ? 0 : elements * static_cast<double>(size);
  return elements <= kMostElementsRun;
}

aclTensor* make_tensor(Choices& choose, const Integers& shape, aclDataType dtype, std::byte* address) {
  const Integers strides = choose.integers(choose.below(2) * shape.size());
  const int64_t offset = choose.integer();
  const aclFormat format = choose.format();
  const Integers storage = choose.rarely() ? choose.integers() : shape;
  return aclCreateTensor(shape.data(), shape.size(), dtype, strides.empty() ? nullptr : strides.data(), offset, format,
                         storage.data(), storage.size(), address);
}

// What operators take, by the name of the parameter, beside tensors of this shape.
int64_t sound_integer(std::string_view name, const Integers& shape) {
  if (name.ends_with("_tokens")) return 65535;
  if (name == "num_heads" || name == "n" || name == "c" || name == "output_size") return shape.empty() ? 1 : shape[0];
  for (const std::string_view one : {"groups", "hw", "step", "repeats", "antiquant_group_size"}) {
    if (name == one) return 1;
  }
  return 0;
}

Integers sound_integers(std::string_view name, const Integers& shape) {
  if (name == "normalized_shape" || name == "size") return shape;
  if (name == "pad" || name == "pads" || name == "padding") return {0, 0};
  return {name == "dim" || name == "dims" || name == "output_padding" ? 0 : 1};
}

// The shapes that refusals have asked for, by the name of the output.
using Corrections = std::map<std::string, Integers, std::less<>>;

// From "...: out is [2, 3], but the result is [2]". False if the message is another, or has been met before.
bool correct(Corrections& corrections, std::string message, const acl::CEntry& entry) {
  constexpr std::string_view kBefore = "], but the result is [";
  const size_t start = message.find(kBefore);
  if (start == message.npos) return false;
  // The message may be that of an operator which the entry applies, under that operator's names.
  std::string_view name = entry.op.params[entry.op.output_position()].name;
  for (const ops::Param& param : entry.op.params) {
    if (param.is_output() && message.find(": " + std::string(param.name) + " is [") != message.npos) name = param.name;
  }
  std::replace(message.begin(), message.end(), ',', ' ');
  std::istringstream sizes(message.substr(start + kBefore.size()));
  return corrections
      .try_emplace(std::string(name), std::istream_iterator<int64_t>(sizes), std::istream_iterator<int64_t>())
      .second;
}

// The arguments of one call in two phases.
class TwoPhaseArguments {
 public:
  TwoPhaseArguments(Choices& choose, const ops::OpDef& op, const Corrections& corrections)
      : choose_(choose), op_(op), corrections_(corrections) {}

  aclTensor* last_tensor = nullptr;
  bool small = true;

  acl::CArgument make(const acl::CParameter& parameter) {
    switch (parameter.kind) {
      case Kind::kInput:
      case Kind::kTensor:
      case Kind::kOutput:
        // A sound call leaves out what it can, but a clamp needs one bound.
        if (parameter.may_be_null && choose_.below(2) == (parameter.name == "min" ? 1 : 0))
          return static_cast<const aclTensor*>(nullptr);
        return last_tensor = owner_.keep(tensor(parameter), aclDestroyTensor);
      case Kind::kTensorList: {
        std::vector<const aclTensor*> members(choose_.rarely() ? choose_.below(40) : 1 + choose_.below(3));
        for (const aclTensor*& member : members) member = tensor(parameter);
        return owner_.keep(aclCreateTensorList(members.data(), members.size()), aclDestroyTensorList);
      }
      case Kind::kScalar: {
        if (choose_.below(2) == 0) {
          int64_t whole = sound_integer(parameter.name, shape_) + (parameter.name == "end" ? 2 : 0);
          return owner_.keep(aclCreateScalar(&whole, ACL_INT64), aclDestroyScalar);
        }
        auto value = choose_.bits<std::array<uint64_t, 2>>();
        return owner_.keep(aclCreateScalar(value.data(), choose_.dtype()), aclDestroyScalar);
      }
      case Kind::kTolerance:
      case Kind::kFloat:
        return choose_.bits<double>();
      case Kind::kInteger:
      case Kind::kEnum:
        return choose_.integer_near(sound_integer(parameter.name, shape_));
      case Kind::kInts: {
        const Integers values = choose_.integers_near(sound_integers(parameter.name, shape_));
        return owner_.keep(aclCreateIntArray(values.data(), values.size()), aclDestroyIntArray);
      }
      case Kind::kFlag:
        return choose_.below(2) == 1;
      case Kind::kString:
        return texts_.emplace_back(choose_.text_near(parameter.name == "equation" ? "i...->..." : "BSND")).c_str();
      case Kind::kDType:
        return choose_.dtype();
    }
    std::abort();
  }

 private:
  // Some have a rank or dtypes of their own, which sharing those of the other operands would seldom give.
  aclTensor* tensor(const acl::CParameter& parameter) {
    Integers shape = shape_ = choose_.shape();
    aclDataType dtype = choose_.dtype();
    std::byte* address = address_for(choose_, parameter.is_written);
    if (parameter.position != acl::CParameter::kUnused && !choose_.rarely()) {
      const DTypeSet own = op_.params[parameter.position].dtypes;
      const DTypeSet dtypes = own.empty() ? op_.dtypes : own;
      if (!dtypes.contains(DType::kF32))
        dtype = acl::to_acl(dtypes.contains(DType::kI64) ? DType::kI64 : dtypes.members()[0]);
      if (op_.name == "weight_quant_matmul" && parameter.name == "weight")
        dtype = choose_.below(2) == 0 ? ACL_INT8 : ACL_INT4;
      if (parameter.name == "index" || parameter.name == "vec") shape.resize(std::min<size_t>(shape.size(), 1));
      if (parameter.name == "scalar") shape.clear();
      // Past the end of most inputs the block holds zeros, which are indices in range.
      if (parameter.name == "index" && choose_.below(2) == 0) address = input_block + kBlockBytes / 2;
    }
    if (const auto corrected = corrections_.find(parameter.name); corrected != corrections_.end())
      shape = corrected->second;
    small = small && is_small(shape);
    return make_tensor(choose_, shape, dtype, address);
  }

  Choices& choose_;
  const ops::OpDef& op_;
  const Corrections& corrections_;
  Integers shape_;  // of the last tensor
  Owner owner_;
  std::deque<std::string> texts_;
};

// As the generated entry points do. An output of the wrong shape is tried again with the right one. True if it ran.
bool call_in_two_phases(std::span<const uint8_t> input, Corrections corrections = {}) {
  Choices choose(input, entry_points.size());
  const acl::EntryPoint& entry = entry_points[choose.entry()];
  TwoPhaseArguments made(choose, entry.entry().op, corrections);
  std::vector<acl::CArgument> arguments;
  for (const acl::CParameter& parameter : entry.entry().parameters) arguments.push_back(made.make(parameter));

  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  if (const int status = acl::prepare(entry, arguments, &size, &executor); status != 0) {
    return correct(corrections, refusal(status), entry.entry()) && call_in_two_phases(input, corrections);
  }
  require(aclSetAclOpExecutorRepeatable(executor) == 0);
  if (choose.rarely()) {
    const size_t index = choose.below(5);
    accepted(aclSetTensorAddr(executor, index, made.last_tensor, address_for(choose, true)));
  }
  const bool ran = made.small && accepted(acl::enqueue(entry, workspace_block, kWorkspaceBytes, executor, nullptr));
  require(aclDestroyAclOpExecutor(executor) == 0);
  return ran;
}

aclTensorDesc* make_description(Choices& choose) {
  const Integers shape = choose.shape();
  const aclDataType dtype = choose.dtype();
  aclTensorDesc* const description =
      aclCreateTensorDesc(dtype, static_cast<int>(shape.size()), shape.data(), choose.format());
  if (choose.rarely()) {
    Integers bounds = choose.integers(2 * shape.size());
    accepted(aclSetTensorShapeRange(description, shape.size(), reinterpret_cast<int64_t(*)[2]>(bounds.data())));
  }
  if (choose.rarely()) accepted(aclSetTensorPlaceMent(description, static_cast<aclMemType>(choose.integer())));
  if (choose.rarely()) accepted(aclSetTensorConst(description, input_block, choose.below(kBlockBytes)));
  aclGetTensorDescSize(description);
  return description;
}

// The size is truthful, since nothing can check that of host memory.
aclDataBuffer* make_buffer(Choices& choose, bool is_output) {
  std::byte* const address = address_for(choose, is_output);
  const bool is_inner = address != nullptr && address != output_block;
  const size_t room = kBlockBytes - (is_inner ? address - input_block : 0);
  return aclCreateDataBuffer(address, choose.rarely() ? choose.below(room) : room);
}

void set_attribute(Choices& choose, aclopAttr* attributes, const char* name, const Integers& values) {
  switch (choose.below(7)) {
    case 1:
      return require(aclopSetAttrBool(attributes, name, choose.below(256)) == 0);
    case 2:
      return require(aclopSetAttrInt(attributes, name, choose.integer()) == 0);
    case 3:
      return require(aclopSetAttrFloat(attributes, name, choose.bits<float>()) == 0);
    case 4:
      return require(aclopSetAttrDataType(attributes, name, choose.dtype()) == 0);
    case 5:
      return require(aclopSetAttrString(attributes, name, choose.text().c_str()) == 0);
    case 6:
      accepted(aclopSetAttrListInt(attributes, name, static_cast<int>(values.size()), values.data()));
  }
}

void call_by_name(Choices& choose, const ops::OpDef& op) {
  const std::optional<acl::CEntry>& by_name = acl::entries_of(op).by_name;
  const std::string name(!by_name || choose.rarely() ? op.name : by_name->name);
  Owner owner;
  aclopAttr* const attributes = owner.keep(aclopCreateAttr(), aclopDestroyAttr);
  std::vector<aclTensorDesc*> descriptions;
  std::vector<aclDataBuffer*> buffers;
  // By name the workspace is not the caller's, and wide padding would rightly take all memory.
  bool pads_far = false;
  for (const ops::Param& param : op.params) {
    if (param.reads_tensors()) {
      const bool count_varies = param.kind == Kind::kTensorList || param.is_optional;
      for (size_t count = count_varies ? choose.below(3) : 1; count > 0; --count) {
        descriptions.push_back(owner.keep(make_description(choose), aclDestroyTensorDesc));
        buffers.push_back(owner.keep(make_buffer(choose, false), aclDestroyDataBuffer));
      }
    } else if (param.kind != Kind::kOutput) {
      const Integers values = choose.integers();
      pads_far |=
          op.lower != nullptr && std::any_of(values.begin(), values.end(), [](int64_t value) { return value > 16; });
      set_attribute(choose, attributes, std::string(param.name).c_str(), values);
    }
  }
  aclTensorDesc* result = owner.keep(make_description(choose), aclDestroyTensorDesc);
  aclDataBuffer* output = owner.keep(make_buffer(choose, true), aclDestroyDataBuffer);

  const int count = static_cast<int>(descriptions.size());
  if (!choose.rarely()) {
    accepted(aclopInferShape(name.c_str(), count, descriptions.data(), nullptr, 1, &result, attributes));
  }
  if (pads_far) return;
  accepted(aclopExecuteV2(name.c_str(), count, descriptions.data(), buffers.data(), 1, &result, &output, attributes,
                          nullptr));
}

// True if an entry ran in two phases.
bool run_input(const uint8_t* data, size_t size) {
  std::memset(input_block, 0, kBlockBytes);
  std::memcpy(input_block, data, std::min(size, kBlockBytes));
  Choices choose({data, size}, entry_points.size());
  bool ran = false;
  if (choose.is_by_name()) {
    call_by_name(choose, *ops::find_op(entry_points[choose.entry()].entry().op.name));
  } else {
    ran = call_in_two_phases({data, size});
  }
  if (aclrtSynchronizeStream(nullptr) == 0) return ran;
  // Only the values of an index or of a matrix to invert can be wrong once a call is queued.
  const std::string_view message = aclGetRecentErrMsg();
  require(message.find("which is outside") != message.npos || message.find("is singular") != message.npos);
  return ran;
}

// Choices are taken from the end of the input: the entry, the rank, the size, and then zeros.
bool add_seed(size_t number, const std::filesystem::path& corpus) {
  require(entry_points.size() <= 256);
  std::vector<uint8_t> input(256);
  input.back() = static_cast<uint8_t>(number);
  for (uint8_t shape = 0; shape < 10; ++shape) {
    input.end()[-2] = shape / 2;
    input.end()[-3] = shape % 2;
    if (!run_input(input.data(), input.size())) continue;
    std::ofstream(corpus / entry_points[number].name())
        .write(reinterpret_cast<const char*>(input.data()), std::ssize(input));
    return true;
  }
  std::fprintf(stderr, "no sound call of %s is known; see sound_integer\n", entry_points[number].name());
  return false;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  require(aclInit(nullptr) == 0 && aclrtSetDevice(0) == 0);
  input_block = allocate_block();
  output_block = allocate_block();
  require(aclrtMalloc(&workspace_block, kWorkspaceBytes, ACL_MEM_MALLOC_HUGE_FIRST) == 0);
  for (const ops::OpDef* op : ops::all_ops()) {
    int index = 0;
    for (const acl::CEntry& entry : acl::entries_of(*op).c_entries) {
      entry_points.emplace_back(entry.own_name.c_str(), op->name, index++);
    }
  }
  // The search starts from a call of each entry that runs.
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  bool has_all_seeds = true;
  for (size_t number = 0; number < entry_points.size(); ++number) has_all_seeds &= add_seed(number, corpus);
  require(has_all_seeds);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  run_input(data, size);
  return 0;
}
