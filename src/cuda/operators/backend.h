// Runs the steps of a plan on a GPU.
#pragma once

#include "cuda/gpu.h"
#include "plan/backend.h"

namespace tolera::cuda {

// The device memory that folding steps need for their partial results.
int64_t scratch_bytes(const plan::Plan& plan);

// A workspace on a GPU holds the plan's temporaries, and after them that scratch memory.
int64_t workspace_bytes(const plan::Plan& plan);
plan::Bindings bindings_for(const plan::Plan& plan, std::span<void* const> addresses, void* workspace);

// Only queues the work.
class Backend final : public plan::Backend {
 public:
  explicit Backend(Queue queue) : queue_(queue) {}

  std::string_view name() const override { return "CUDA"; }
  bool supports(const plan::Step& step) const override;
  // A step that suits a "dense" kernel still takes the "general" one when an address is no multiple of 16.
  std::string_view engine(const plan::Step& step) const override;
  void run(const plan::Step& step, const plan::Bindings& bindings) const override;

 private:
  Queue queue_;
};

// With a workspace of its own. The work is done when it returns.
void run_and_wait(const plan::Plan& plan, std::span<void* const> addresses, Queue queue);

}  // namespace tolera::cuda
