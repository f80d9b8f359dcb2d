#include "runtime/run.h"

#include "core/tensor_source.h"
#include "cpu/operators/backend.h"
#include "cuda/operators/backend.h"
#include "plan/overlap.h"
#include "runtime/trace.h"

namespace tolera::runtime {
namespace {

void run_traced(const plan::Plan& plan, const plan::Bindings& bindings, const plan::Backend& backend, int stream) {
  if (!tracing()) return plan::run(plan, bindings, backend);
  for (const plan::Step& step : plan.steps) {
    const auto start = std::chrono::steady_clock::now();
    backend.run(step, bindings);
    const plan::Remark remark = plan.remark_on != nullptr ? plan.remark_on(step) : plan::Remark();
    trace_step(step, backend.engine(step), remark, stream, start);
  }
}

}  // namespace

void run_on_cpu(const plan::Plan& plan, std::span<void* const> addresses, void* workspace, int stream) {
  const std::unique_ptr<plan::Plan> guarded = plan::protect_inputs(plan, addresses);
  const plan::Plan& chosen = guarded ? *guarded : plan;
  Scratch own;
  // The caller's workspace has no room for the guard's copies.
  if (chosen.workspace_bytes > 0 && (guarded || workspace == nullptr)) workspace = own.reserve(chosen.workspace_bytes);
  run_traced(chosen, {addresses, workspace}, cpu::backend(), stream);
}

void queue_on_gpu(const plan::Plan& plan, std::span<void* const> addresses, void* workspace, cuda::Queue queue,
                  std::vector<std::shared_ptr<const void>>& held, int stream) {
  const std::unique_ptr<plan::Plan> guarded = plan::protect_inputs(plan, addresses);
  const plan::Plan& chosen = guarded ? *guarded : plan;
  if (const int64_t needed = cuda::workspace_bytes(chosen); needed > 0 && (guarded || workspace == nullptr)) {
    const cuda::Buffer own = cuda::borrow_scratch(queue.gpu, needed);
    workspace = own.get();
    held.push_back(own);
  }
  run_traced(chosen, cuda::bindings_for(chosen, addresses, workspace), cuda::Backend(queue), stream);
}

}  // namespace tolera::runtime
