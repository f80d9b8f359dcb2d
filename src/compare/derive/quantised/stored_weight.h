// The parts of a weight, kept in little memory: a model may have 100,000 weights, but in a handful of forms.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compare/derive/quantised/parts.h"

namespace tolera::quantised {

// What weights share that differ only in their modules and their values.
struct WeightForm {
  struct Part {
    size_t cut = 0;       // how many bytes at the end of the weight's name give way to the tensor's
    TensorSource tensor;  // it cannot be opened
  };
  using Describe = std::function<Weight(std::span<const TensorSource> parts)>;

  WeightForm(const std::string& name, std::span<const TensorSource* const> parts, Describe describe);
  // Equal for forms whose parts are alike.
  std::string key() const;

  std::vector<Part> parts;  // the codes come first
  Describe describe;
};

// It does not borrow the set that its parts were listed in.
class StoredWeight {
 public:
  StoredWeight(std::string name, std::span<const TensorSource* const> parts, std::shared_ptr<const WeightForm> form);

  const std::string& name() const { return name_; }  // the plain one
  std::vector<TensorSource> parts() const;
  // It throws a Fault if the parts make no weight.
  Weight describe() const { return form_->describe(parts()); }

 private:
  std::string name_;
  std::shared_ptr<const WeightForm> form_;
  std::vector<decltype(TensorSource::open)> openers_;
};

}  // namespace tolera::quantised
