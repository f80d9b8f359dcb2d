#include "cuda/operators/backend.h"

#include "core/layout.h"
#include "ops/functor.h"

namespace tolera::cuda {
namespace {

using ops::Loop;
using plan::Bindings;
using plan::Operand;
using plan::Step;

constexpr int kMostBlocks = 4096;
// A reduction is split until it has about this many threads, but no thread gets fewer elements than that.
constexpr int64_t kReducingThreads = int64_t{1} << 17;
constexpr int64_t kShortestPart = 16;

bool counts(const Step& step) { return step.loop == Loop::kCount || step.loop == Loop::kNoneTrue; }

template <class Args>
void start(Launch<Args> launch, const Args& args, int blocks, const Queue& queue) {
  check(launch(args, blocks, queue.stream), "launch a kernel");
}

// Null if there is none.
template <class Args>
const OpKernel<Args>* kernel_for(const std::vector<OpKernel<Args>>& kernels, const Step& step) {
  const ops::DTypeList given = plan::compute_dtypes(step);
  for (const OpKernel<Args>& kernel : kernels) {
    if (kernel.op == step.op->kernel_name() &&
        std::equal(kernel.inputs.begin(), kernel.inputs.end(), given.begin(), given.end(), ops::kernel_takes)) {
      return &kernel;
    }
  }
  return nullptr;
}

const OpKernel<DenseArgs>* dense_kernel_for(const Step& step) {
  if (step.shape.size() != 1 || step.loop == Loop::kCopy) return nullptr;
  const auto is_plain = [](const Operand& operand, DType dtype) {
    return operand.dtype == dtype && operand.compute == dtype && operand.strides[0] == 1;
  };
  for (const OpKernel<DenseArgs>& kernel : driver().kernels().dense) {
    if (kernel.op == step.op->kernel_name() && (counts(step) || is_plain(step.output, kernel.output)) &&
        std::equal(step.inputs.begin(), step.inputs.end(), kernel.inputs.begin(), kernel.inputs.end(), is_plain)) {
      return &kernel;
    }
  }
  return nullptr;
}

Access access_to(const Operand& operand, const Bindings& bindings, DType via, DType kernel) {
  const bool is_constant = operand.place == plan::Place::kConstant;
  Access access = plain_access(is_constant ? nullptr : bindings.address_of(operand), operand.dtype);
  if (is_constant) std::memcpy(static_cast<void*>(&access.constant), operand.constant.data(), access.size);
  if (operand.place == plan::Place::kPosition) access.constant.low = operand.first_position();
  access.via = via;
  access.kernel = kernel;
  return access;
}

// The compute dtype is passed through only where it rounds.
Access input_access(const Operand& input, const Bindings& bindings, DType kernel) {
  return access_to(input, bindings, holds_exactly(input.compute, input.dtype) ? input.dtype : input.compute, kernel);
}

Access output_access(const Operand& output, const Bindings& bindings, DType kernel) {
  return access_to(output, bindings, holds_exactly(output.compute, kernel) ? kernel : output.compute, kernel);
}

StepArgs step_args(const Step& step) {
  StepArgs args{.arity = step.inputs.size(), .attributes = step.attributes};
  for (int axis = 0; axis < step.shape.size(); ++axis) {
    std::array<int64_t, kMaxInputs + 1> strides{};
    for (int i = 0; i < step.inputs.size(); ++i) strides[i] = step.inputs[i].strides[axis];
    strides.back() = step.output.strides[axis];
    args.axes.add(step.shape[axis], strides);
  }
  return args;
}

void run_copy(const Step& step, const Bindings& bindings, const Queue& queue) {
  StepArgs args = step_args(step);
  const DType dtype = step.output.dtype;
  args.inputs[0] = access_to(step.inputs[0], bindings, dtype, dtype);
  args.output = access_to(step.output, bindings, dtype, dtype);
  start(driver().kernels().copy, args, blocks_for(args.axes.elements, kMostBlocks), queue);
}

// These two give the number of blocks, each of which leaves a Count if the step counts.
std::optional<int> try_dense(const Step& step, const Bindings& bindings, const Queue& queue) {
  const OpKernel<DenseArgs>* const kernel = dense_kernel_for(step);
  if (kernel == nullptr) return std::nullopt;
  DenseArgs args{
      {}, counts(step) ? bindings.scratch : bindings.address_of(step.output), step.shape[0], step.attributes};
  for (int i = 0; i < step.inputs.size(); ++i) args.inputs[i] = bindings.address_of(step.inputs[i]);
  if (!is_packet_aligned(args.inputs[0]) || !is_packet_aligned(args.inputs[1]) || !is_packet_aligned(args.output)) {
    return std::nullopt;
  }
  const int blocks = blocks_for(args.elements / (2 * kPacketBytes / size_of(kernel->inputs[0])), kMostBlocks);
  start(kernel->launch, args, blocks, queue);
  return blocks;
}

int run_general(const Step& step, const Bindings& bindings, const Queue& queue) {
  const OpKernel<StepArgs>& kernel = *kernel_for(driver().kernels().general, step);
  StepArgs args = step_args(step);
  args.variant = kernel.variant;
  for (int i = 0; i < args.arity; ++i) args.inputs[i] = input_access(step.inputs[i], bindings, kernel.inputs[i]);
  args.output =
      counts(step) ? plain_access(bindings.scratch, DType::kI64) : output_access(step.output, bindings, kernel.output);
  const int blocks = blocks_for(args.axes.elements, kMostBlocks);
  start(kernel.launch, args, blocks, queue);
  return blocks;
}

void run_elementwise(const Step& step, const Bindings& bindings, const Queue& queue) {
  const std::optional<int> dense_blocks = try_dense(step, bindings, queue);
  const int blocks = dense_blocks ? *dense_blocks : run_general(step, bindings, queue);
  if (!counts(step)) return;
  const CountArgs args{static_cast<const Count*>(bindings.scratch), blocks, step.loop == Loop::kNoneTrue,
                       access_to(step.output, bindings, DType::kI64, DType::kI64)};
  start(driver().kernels().finish_count, args, 1, queue);
}

int64_t parts_for(int64_t results, int64_t elements_per_result) {
  return std::max<int64_t>(std::min(kReducingThreads / results, elements_per_result / kShortestPart), 1);
}

ReduceArgs reduce_axes(const Step& step) {
  ReduceArgs args{.parts_are_adjacent = step.output.strides.back() == 0};
  for (int axis = 0; axis < step.shape.size(); ++axis) {
    const int64_t stride = step.inputs[0].strides[axis];
    if (step.output.strides[axis] == 0) {
      args.reduced.add(step.shape[axis], {stride});
    } else {
      args.kept.add(step.shape[axis], {stride, step.output.strides[axis]});
    }
  }
  args.elements_per_result = args.reduced.elements;
  return args;
}

// Makes the totals of the parts the input of the next round.
void continue_from_parts(ReduceArgs& args) {
  int64_t stride = args.parts_are_adjacent ? args.parts : 1;
  for (int axis = args.kept.rank - 1; axis >= 0; --axis) {
    args.kept.strides[axis][0] = stride;
    stride *= args.kept.shape[axis];
  }
  args.reduced = {};
  args.reduced.add(args.parts, {args.parts_are_adjacent ? 1 : args.kept.elements});
  args.input = args.output;
}

void run_reduce(const Step& step, const Bindings& bindings, const Queue& queue) {
  const OpKernel<ReduceArgs>& kernel = *kernel_for(driver().kernels().reduce, step);
  ReduceArgs args = reduce_axes(step);
  args.variant = kernel.variant;
  args.input = input_access(step.inputs[0], bindings, kernel.output);
  for (auto* totals = static_cast<Value*>(bindings.scratch);; totals += args.kept.elements * args.parts) {
    args.parts = parts_for(args.kept.elements, args.reduced.elements);
    args.output =
        args.parts == 1 ? output_access(step.output, bindings, kernel.output) : plain_access(totals, kernel.output);
    start(kernel.launch, args, blocks_for(args.kept.elements * args.parts, kMostBlocks), queue);
    if (args.parts == 1) return;
    continue_from_parts(args);
  }
}

int64_t scratch_bytes(const Step& step) {
  if (counts(step)) return blocks_for(element_count(step.shape), kMostBlocks) * int64_t{sizeof(Count)};
  if (step.loop != Loop::kReduce) return 0;
  const ReduceArgs args = reduce_axes(step);
  int64_t totals = 0;
  for (int64_t parts = args.reduced.elements; (parts = parts_for(args.kept.elements, parts)) > 1;) totals += parts;
  return totals * args.kept.elements * int64_t{sizeof(Value)};
}

void require_reachable(const Step& step, const Bindings& bindings, const Queue& queue) {
  const auto require = [&](const Operand& operand) {
    if (operand.place == plan::Place::kArgument) queue.require_reachable(operand.name, bindings.address_of(operand));
    if (operand.place == plan::Place::kWorkspace) queue.require_reachable("workspace", bindings.address_of(operand));
  };
  for (const Operand& input : step.inputs) require(input);
  require(step.output);
  if (scratch_bytes(step) == 0) return;
  queue.require_reachable("workspace", bindings.scratch);
  if (!is_packet_aligned(bindings.scratch)) {
    fail(ErrorKind::kValue, "workspace lies at {}, which is no multiple of {}", bindings.scratch, kPacketBytes);
  }
}

}  // namespace

int64_t scratch_bytes(const plan::Plan& plan) {
  int64_t most = 0;
  for (const Step& step : plan.steps) most = std::max(most, scratch_bytes(step));
  return most;
}

int64_t workspace_bytes(const plan::Plan& plan) { return plan.workspace_bytes + scratch_bytes(plan); }

plan::Bindings bindings_for(const plan::Plan& plan, std::span<void* const> addresses, void* workspace) {
  return {addresses, workspace, static_cast<std::byte*>(workspace) + plan.workspace_bytes};
}

bool Backend::supports(const Step& step) const {
  switch (step.loop) {
    case Loop::kCopy:
      return true;
    case Loop::kMap:
    case Loop::kCount:
    case Loop::kNoneTrue:
      return kernel_for(driver().kernels().general, step) != nullptr;
    case Loop::kReduce:
      return kernel_for(driver().kernels().reduce, step) != nullptr;
    case Loop::kRows:
    case Loop::kGather:
    case Loop::kScatter:
    case Loop::kProduct:
    case Loop::kScaledProduct:
      break;
  }
  return false;
}

std::string_view Backend::engine(const Step& step) const {
  return dense_kernel_for(step) != nullptr ? "cuda dense" : "cuda general";
}

void Backend::run(const Step& step, const Bindings& bindings) const {
  const OnGpu current(queue_.gpu);
  require_reachable(step, bindings, queue_);
  if (step.loop == Loop::kCopy) return run_copy(step, bindings, queue_);
  if (step.loop == Loop::kReduce) return run_reduce(step, bindings, queue_);
  run_elementwise(step, bindings, queue_);
}

void run_and_wait(const plan::Plan& plan, std::span<void* const> addresses, Queue queue) {
  const Buffer workspace = borrow_scratch(queue.gpu, workspace_bytes(plan));
  plan::run(plan, bindings_for(plan, addresses, workspace.get()), Backend(queue));
  queue.synchronize();
}

}  // namespace tolera::cuda
