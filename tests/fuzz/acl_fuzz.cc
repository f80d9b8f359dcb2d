// Calls every operator of the C interface, in two phases or by name, with arbitrary descriptors over two small blocks.
// A call may be refused, with a message. One that is accepted must run or name a bad index, and stay inside the blocks.
#include <fuzzer/FuzzedDataProvider.h>
#include <malloc.h>
#include <sanitizer/asan_interface.h>

#include <cstdio>
#include <cstring>
#include <deque>
#include <functional>

#include "acl/acl.h"
#include "acl/acl_op_compiler.h"
#include "acl/entries/entries.h"
#include "acl/executor.h"
#include "aclnn/opdev/op_errno.h"
#include "ops/elementwise.h"
#include "ops/registry.h"

namespace {

using namespace tolera;
using Kind = ops::Param::Kind;
using Integers = std::vector<int64_t>;

constexpr size_t kBlockBytes = 4096;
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

bool accepted(int status) {
  require(status != ACLNN_ERR_INNER && status != ACL_ERROR_INTERNAL_ERROR);
  require(status == 0 || aclGetRecentErrMsg() != nullptr);
  return status == 0;
}

std::byte* allocate_block() {
  void* block = nullptr;
  require(aclrtMalloc(&block, kBlockBytes, ACL_MEM_MALLOC_HUGE_FIRST) == 0);
  auto* const start = static_cast<std::byte*>(block);
  ASAN_POISON_MEMORY_REGION(start + kBlockBytes, malloc_usable_size(block) - kBlockBytes);
  return start;
}

// The fuzzer's bytes as arguments. Zeros spell a sound call, so that most inputs get past the first check.
class Choices {
 public:
  Choices(const uint8_t* data, size_t size) : bytes_(data, size) {
    // Square matrices can be multiplied.
    if (below(2) == 1) shape_ = {2, 2};
  }

  size_t below(size_t count) { return bytes_.ConsumeIntegralInRange<size_t>(0, count - 1); }
  bool rarely() { return below(8) == 7; }

  template <class T>
  T bits() {
    T value{};
    bytes_.ConsumeData(&value, sizeof value);
    return value;
  }

  int64_t integer() {
    const auto choice = static_cast<int64_t>(below(256));
    if (choice < 192) return choice % 6;
    if (choice < 208) return -1 - choice % 4;
    if (choice < 224) return static_cast<int64_t>(below(kBlockBytes + 2));
    if (choice < 248) return static_cast<int64_t>((uint64_t{1} << below(64)) + choice % 3 - 1);
    return bits<int64_t>();
  }

  Integers integers(size_t count) {
    Integers values(count);
    for (int64_t& value : values) value = integer();
    return values;
  }
  Integers integers() { return integers(rarely() ? below(70) : below(5)); }

  std::string text() { return bytes_.ConsumeRandomLengthString(24); }

  // Operands mostly share these two.
  Integers shape() {
    if (below(4) == 3) shape_ = integers();
    return shape_;
  }
  aclDataType dtype() {
    if (below(4) == 3) dtype_ = static_cast<aclDataType>(rarely() ? bits<int>() : below(ACL_FLOAT4_E1M2 + 1));
    return dtype_;
  }

  aclFormat format() { return rarely() ? static_cast<aclFormat>(integer()) : ACL_FORMAT_ND; }

  std::byte* address(bool is_output) {
    if (!rarely()) return is_output ? output_block : input_block;
    return rarely() ? nullptr : input_block + below(kBlockBytes);
  }

 private:
  FuzzedDataProvider bytes_;
  Integers shape_{2, 3};
  aclDataType dtype_ = ACL_FLOAT;
};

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

// The arguments of one call in two phases.
class TwoPhaseArguments {
 public:
  TwoPhaseArguments(Choices& choose, const ops::OpDef& op) : choose_(choose), op_(op) {}

  aclTensor* last_tensor = nullptr;
  bool small = true;

  acl::CArgument make(const acl::CParameter& parameter) {
    switch (parameter.kind) {
      case Kind::kInput:
      case Kind::kTensor:
      case Kind::kOutput:
        if (parameter.may_be_null && choose_.below(2) == 0) return static_cast<const aclTensor*>(nullptr);
        return last_tensor = owner_.keep(tensor(parameter), aclDestroyTensor);
      case Kind::kTensorList: {
        std::vector<const aclTensor*> members(choose_.rarely() ? choose_.below(40) : 1 + choose_.below(3));
        for (const aclTensor*& member : members) member = tensor(parameter);
        return owner_.keep(aclCreateTensorList(members.data(), members.size()), aclDestroyTensorList);
      }
      case Kind::kScalar: {
        auto value = choose_.bits<std::array<uint64_t, 2>>();
        return owner_.keep(aclCreateScalar(value.data(), choose_.dtype()), aclDestroyScalar);
      }
      case Kind::kTolerance:
      case Kind::kFloat:
        return choose_.bits<double>();
      case Kind::kInteger:
      case Kind::kEnum:
        return choose_.integer();
      case Kind::kInts: {
        const Integers values = choose_.integers();
        return owner_.keep(aclCreateIntArray(values.data(), values.size()), aclDestroyIntArray);
      }
      case Kind::kFlag:
        return choose_.below(2) == 1;
      case Kind::kString:
        return texts_.emplace_back(choose_.text()).c_str();
      case Kind::kDType:
        return choose_.dtype();
    }
    std::abort();
  }

 private:
  // An index has a rank and dtypes of its own, which sharing those of the other operands would seldom give.
  aclTensor* tensor(const acl::CParameter& parameter) {
    Integers shape = choose_.shape();
    aclDataType dtype = choose_.dtype();
    std::byte* address = choose_.address(parameter.kind == Kind::kOutput);
    const bool is_used = parameter.position != acl::CParameter::kUnused;
    if (is_used && op_.params[parameter.position].dtypes == ops::kIndices && !choose_.rarely()) {
      dtype = choose_.below(2) == 0 ? ACL_INT32 : ACL_INT64;
      if (!shape.empty()) shape.pop_back();
      // Past the end of most inputs the block holds zeros, which are indices in range.
      if (choose_.below(2) == 0) address = input_block + kBlockBytes / 2;
    }
    small = small && is_small(shape);
    return make_tensor(choose_, shape, dtype, address);
  }

  Choices& choose_;
  const ops::OpDef& op_;
  Owner owner_;
  std::deque<std::string> texts_;
};

// As the generated entry points do.
void call_in_two_phases(Choices& choose, const acl::EntryPoint& entry) {
  TwoPhaseArguments made(choose, entry.entry().op);
  std::vector<acl::CArgument> arguments;
  for (const acl::CParameter& parameter : entry.entry().parameters) arguments.push_back(made.make(parameter));

  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  if (!accepted(acl::prepare(entry, arguments, &size, &executor))) return;
  require(aclSetAclOpExecutorRepeatable(executor) == 0);
  if (choose.rarely()) {
    const size_t index = choose.below(5);
    accepted(aclSetTensorAddr(executor, index, made.last_tensor, choose.address(true)));
  }
  if (made.small) accepted(acl::enqueue(entry, workspace_block, kWorkspaceBytes, executor, nullptr));
  require(aclDestroyAclOpExecutor(executor) == 0);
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
  std::byte* const address = choose.address(is_output);
  const bool is_inner = address != nullptr && address != output_block;
  const size_t room = kBlockBytes - (is_inner ? address - input_block : 0);
  return aclCreateDataBuffer(address, choose.rarely() ? choose.below(room) : room);
}

void set_attribute(Choices& choose, aclopAttr* attributes, const char* name) {
  const Integers values = choose.integers();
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
  for (const ops::Param& param : op.params) {
    if (param.reads_tensors()) {
      const bool count_varies = param.kind == Kind::kTensorList || param.is_optional;
      for (size_t count = count_varies ? choose.below(3) : 1; count > 0; --count) {
        descriptions.push_back(owner.keep(make_description(choose), aclDestroyTensorDesc));
        buffers.push_back(owner.keep(make_buffer(choose, false), aclDestroyDataBuffer));
      }
    } else if (param.kind != Kind::kOutput) {
      set_attribute(choose, attributes, std::string(param.name).c_str());
    }
  }
  aclTensorDesc* result = owner.keep(make_description(choose), aclDestroyTensorDesc);
  aclDataBuffer* output = owner.keep(make_buffer(choose, true), aclDestroyDataBuffer);

  const int count = static_cast<int>(descriptions.size());
  if (!choose.rarely()) {
    accepted(aclopInferShape(name.c_str(), count, descriptions.data(), nullptr, 1, &result, attributes));
  }
  accepted(aclopExecuteV2(name.c_str(), count, descriptions.data(), buffers.data(), 1, &result, &output, attributes,
                          nullptr));
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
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
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::memset(input_block, 0, kBlockBytes);
  std::memcpy(input_block, data, std::min(size, kBlockBytes));
  Choices choose(data, size);
  const acl::EntryPoint& entry = entry_points[choose.below(entry_points.size())];
  if (choose.below(4) == 3) {
    call_by_name(choose, entry.entry().op);
  } else {
    call_in_two_phases(choose, entry);
  }
  // Only the values of an index can be wrong once a call is queued.
  if (aclrtSynchronizeStream(nullptr) != 0) require(std::strstr(aclGetRecentErrMsg(), "which is outside") != nullptr);
  return 0;
}
