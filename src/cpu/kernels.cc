#include "cpu/kernels.h"

#include <fmt/ranges.h>

#include <cstring>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "core/fail.h"
#include "cpu/kernel_lists.h"
#include "ops/functor.h"
#include "ops/op_def.h"

namespace tolera::cpu {
namespace {

// A kernel, with the dtypes that it takes for each input, as they are or widened.
struct Filed {
  Kernel kernel;
  FixedList<DTypeSet, ops::kMaxInputs> taken;

  explicit Filed(const Kernel& kernel) : kernel(kernel) {
    for (const DType own : kernel.inputs) {
      DTypeSet dtypes;
      for (int number = 0; number < kDTypeCount; ++number) {
        if (ops::kernel_takes(own, static_cast<DType>(number))) dtypes = dtypes | static_cast<DType>(number);
      }
      taken.push_back(dtypes);
    }
  }

  bool takes(const DTypeList& inputs) const {
    for (int i = 0; i < inputs.size(); ++i) {
      if (!taken[i].contains(inputs[i])) return false;
    }
    return inputs.size() == taken.size();
  }
};

using KernelsByOp = std::unordered_map<std::string_view, std::vector<Filed>>;

// Never destroyed, like the other tables here: streams may still be running when the process exits.
const KernelsByOp& built_in_kernels() {
  static const auto* const table = [] {
    auto by_op = std::make_unique<KernelsByOp>();
    for (const auto list : kKernelLists) {
      for (const Kernel& kernel : list()) (*by_op)[kernel.op].emplace_back(kernel);
    }
    return by_op.release();
  }();
  return *table;
}

struct RegisteredKernels {
  std::mutex mutex;
  std::deque<Filed> kernels;  // a deque, because references to them are handed out
};

RegisteredKernels& registered_kernels() {
  static auto* const registered = new RegisteredKernels;
  return *registered;
}

// The elements that do not fill a granule, followed by zeros.
class PaddedTail {
 public:
  PaddedTail(const Kernel& kernel, const void* const* in, int64_t begin, int64_t end) {
    for (int i = 0; i < kernel.inputs.size(); ++i) {
      const int size = size_of(kernel.inputs[i]);
      std::memset(copies_[i], 0, kernel.granule * size);
      std::memcpy(copies_[i], static_cast<const std::byte*>(in[i]) + begin * size, (end - begin) * size);
      inputs_[i] = copies_[i];
    }
  }
  const void* const* inputs() const { return inputs_; }

  static constexpr int kBytes = kMaxGranule * size_of(DType::kC128);

 private:
  alignas(64) std::byte copies_[ops::kMaxInputs][kBytes];
  const void* inputs_[ops::kMaxInputs] = {};
};

}  // namespace

void Kernel::run_map(const void* const* in, void* out, int64_t elements, const ops::Attributes& attributes) const {
  const int64_t whole = elements & -granule;
  if (whole > 0) map(in, out, whole, attributes);
  if (whole == elements) return;
  alignas(64) std::byte results[PaddedTail::kBytes];
  map(PaddedTail(*this, in, whole, elements).inputs(), results, granule, attributes);
  std::memcpy(static_cast<std::byte*>(out) + whole * size_of(output), results, (elements - whole) * size_of(output));
}

// A pair of zeros never counts, so the padding adds nothing.
int64_t Kernel::run_count(const void* const* in, int64_t elements, const ops::Attributes& attributes) const {
  const int64_t whole = elements & -granule;
  const int64_t total = whole > 0 ? count(in, whole, attributes) : 0;
  return whole == elements ? total
                           : total + count(PaddedTail(*this, in, whole, elements).inputs(), granule, attributes);
}

const Kernel* kernel_for(const ops::OpDef& op, const DTypeList& inputs) {
  const KernelsByOp& built_in = built_in_kernels();
  if (const auto own = built_in.find(op.kernel_name()); own != built_in.end()) {
    for (const Filed& filed : own->second) {
      if (filed.takes(inputs)) return &filed.kernel;
    }
  }
  const std::lock_guard lock(registered_kernels().mutex);
  for (const Filed& filed : registered_kernels().kernels) {
    if (filed.kernel.op == op.kernel_name() && filed.takes(inputs)) return &filed.kernel;
  }
  return nullptr;
}

const Kernel& find_kernel(const ops::OpDef& op, const DTypeList& inputs) {
  if (const Kernel* kernel = kernel_for(op, inputs)) return *kernel;
  fail(ErrorKind::kType, "{}: there is no kernel for {}", op.name, fmt::join(inputs.begin(), inputs.end(), ", "));
}

const Kernel& find_conversion(DType from, DType to) {
  const auto position = [](DType source, DType result) {
    return static_cast<int>(source) * kDTypeCount + static_cast<int>(result);
  };
  static const auto* const table = [&] {
    auto all = std::make_unique<std::vector<Kernel>>(kDTypeCount * kDTypeCount);
    for (const auto list : {scalar_conversions, vector_conversions}) {
      for (const Kernel& kernel : list()) (*all)[position(kernel.inputs[0], kernel.output)] = kernel;
    }
    return all.release();
  }();
  return (*table)[position(from, to)];
}

void register_kernel(const Kernel& kernel) {
  const std::lock_guard lock(registered_kernels().mutex);
  registered_kernels().kernels.emplace_back(kernel);
}

}  // namespace tolera::cpu
