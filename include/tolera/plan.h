// Operators by name: called at once, or chained into a plan that is checked once and run many times.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "tolera/scalar.h"
#include "tolera/view.h"

namespace tolera {

// Arguments follow the operator's signature, without the output. Those at the end that have defaults may be left out.
// A list takes all the tensors in a row; an optional tensor is left out by going on with what is no tensor.
template <class Tensor>
using Arguments = std::vector<std::variant<Tensor, Scalar, DType, Dims>>;

TOLERA_API void call(std::string_view op, const Arguments<View>& arguments, const MutableView& out);

// Never changes once built, so threads may share it if each brings its own workspace.
class TOLERA_API Plan {
 public:
  size_t workspace_size() const;

  // Views come in the order of declaration, with the declared layouts. No output may overlap another tensor.
  // The workspace needs no particular alignment or contents.
  void run(const std::vector<View>& inputs, const std::vector<MutableView>& outputs,
           std::span<std::byte> workspace = {}) const;

 private:
  friend class PlanBuilder;
  struct State;
  explicit Plan(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  std::shared_ptr<const State> state_;
};

class TOLERA_API PlanBuilder {
 public:
  // A tensor of the plan: an input, or the result of an operator.
  class Value {
   private:
    friend class PlanBuilder;
    Value(uint64_t builder, int index) : builder_(builder), index_(index) {}
    uint64_t builder_;
    int index_;
  };

  PlanBuilder();
  ~PlanBuilder();
  PlanBuilder(const PlanBuilder&) = delete;
  PlanBuilder& operator=(const PlanBuilder&) = delete;

  Value input(const Layout& layout);

  // Checks the call now. Unless it becomes an output, its result lives in the workspace until its last use.
  Value apply(std::string_view op, const Arguments<Value>& arguments);

  // Dense and row-major, unless strides are given.
  void output(Value value);
  void output(Value value, const Dims& strides);

  Layout layout_of(Value value) const;

  // Leaves out the operators that no output needs.
  Plan build() const;

 private:
  struct State;
  int index_of(Value value) const;
  std::unique_ptr<State> state_;
};

}  // namespace tolera
