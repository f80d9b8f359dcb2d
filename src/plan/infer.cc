#include "plan/infer.h"

#include "ops/type_rules.h"

namespace tolera::plan {

Inferred infer(const ops::Call& call) {
  const ops::OpDef& op = call.op();
  const Layout* out = call.output();

  const ops::Types types = op.types(call);
  if (out != nullptr && out->dtype != types.result) {
    if (op.out_dtype == ops::OutDType::kResult) {
      call.fail(ErrorKind::kType, "{} is {}, but the result is {}", call.output_name(), out->dtype, types.result);
    }
    if (!ops::can_cast(types.result, out->dtype)) {
      call.fail(ErrorKind::kType, "{} is {}, which cannot take a result in {}", call.output_name(), out->dtype,
                types.result);
    }
  }

  Dims shape = op.shape(call);
  if (out != nullptr && out->shape != shape && !(op.out_may_be_one_element && out->shape == Dims{1})) {
    call.fail(ErrorKind::kValue, "{} is {}, but the result is {}", call.output_name(), out->shape, shape);
  }
  return {types, std::move(shape)};
}

}  // namespace tolera::plan
