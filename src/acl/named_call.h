// An operator called by name: descriptions and attributes become the arguments of a definition from the registry.
#pragma once

#include "acl/acl_op.h"
#include "acl/descriptions.h"
#include "plan/binder.h"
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
  std::shared_ptr<const plan::Plan> make_plan();
  // Returns the copy that the next slot's address points into, if one was made.
  std::shared_ptr<const void> bind_input(int index, const aclDataBuffer* const inputs[], runtime::Launch& launch) const;

  std::string_view name_;
  const ops::OpDef& op_;
  plan::Binder call_;  // without the output; it points into layouts_ and attributes_
  std::vector<std::shared_ptr<Description>> inputs_;
  std::vector<Layout> layouts_;
  AttributeSet attributes_;
  std::shared_ptr<Description> output_;
  Layout result_;
};

}  // namespace tolera::acl
