#include "cpu/kernels.h"

#include <fmt/ranges.h>

#include <cstring>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "core/fail.h"
#include "cpu/kernel_lists.h"
#include "ops/functor.h"

namespace tolera::cpu {
namespace {

bool takes(const Kernel& kernel, const ops::OpDef& op, const DTypeList& inputs) {
  return kernel.op == &op &&
         std::equal(kernel.inputs.begin(), kernel.inputs.end(), inputs.begin(), inputs.end(), ops::kernel_takes);
}

using KernelsByOp = std::unordered_map<const ops::OpDef*, std::vector<Kernel>>;

// Never destroyed, like the other tables here: streams may still be running when the process exits.
const KernelsByOp& built_in_kernels() {
  static const auto* const table = [] {
    auto by_op = std::make_unique<KernelsByOp>();
    for (const auto list : kKernelLists) {
      for (const Kernel& kernel : list()) (*by_op)[kernel.op].push_back(kernel);
    }
    return by_op.release();
  }();
  return *table;
}

struct RegisteredKernels {
  std::mutex mutex;
  std::deque<Kernel> kernels;  // a deque, because references to them are handed out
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

const Kernel& find_kernel(const ops::OpDef& op, const DTypeList& inputs) {
  if (const auto own = built_in_kernels().find(&op); own != built_in_kernels().end()) {
    for (const Kernel& kernel : own->second) {
      if (takes(kernel, op, inputs)) return kernel;
    }
  }
  const std::lock_guard lock(registered_kernels().mutex);
  for (const Kernel& kernel : registered_kernels().kernels) {
    if (takes(kernel, op, inputs)) return kernel;
  }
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
  registered_kernels().kernels.push_back(kernel);
}

}  // namespace tolera::cpu
