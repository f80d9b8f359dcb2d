// An operator called by name: descriptions and attributes become the arguments of a definition from the registry.
#pragma once

#include "acl/acl_op.h"
#include "acl/descriptions.h"
#include "plan/plan.h"
#include "runtime/device.h"

namespace tolera::acl {

class NamedCall {
 public:
  // Checks the inputs and attributes, and infers the result.
  NamedCall(const char* type, int input_count, const aclTensorDesc* const inputs[], int output_count,
            const aclTensorDesc* const outputs[], const aclopAttr* attr);
  NamedCall(const NamedCall&) = delete;
  NamedCall& operator=(const NamedCall&) = delete;

  // Writes the result's dtype, shape and ranges into the output's description.
  void describe_output();
  void check_output();
  // An output of unknown shape is refused unless `resolves_output`, and is then told its real one.
  void execute(const aclDataBuffer* const inputs[], const aclDataBuffer* const outputs[], aclrtStream stream,
               bool resolves_output);

 private:
  void take_inputs(int count, const aclTensorDesc* const descriptions[]);
  void take_attributes(const aclopAttr* attr);
  void infer();
  SizeRange result_range(int axis);
  void require_known(const Description& description) const;
  std::shared_ptr<const plan::Plan> make_plan() const;
  // Returns the copy that the slot's address points into, if one was made.
  std::shared_ptr<const void> bind_input(int index, const aclDataBuffer* const inputs[], runtime::Launch& launch,
                                         int slot) const;

  std::string_view name_;
  const ops::OpDef* op_;
  const ops::Entry* entry_ = nullptr;
  std::vector<ops::Argument> arguments_;  // without the output; they point into layouts_
  FixedList<std::shared_ptr<Description>, ops::kMaxInputs> inputs_;
  std::array<Layout, ops::kMaxInputs> layouts_;
  std::shared_ptr<Description> output_;
  Layout result_;
};

}  // namespace tolera::acl
