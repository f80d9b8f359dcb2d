#include "plan/infer.h"

#include "ops/type_rules.h"

namespace tolera::plan {
namespace {

Dims without_ones(const Dims& shape) {
  Dims sizes;
  for (const int64_t size : shape) {
    if (size != 1) sizes.push_back(size);
  }
  return sizes;
}

void check_further_output(const ops::Call& call, const ops::Call::Operand& output, const ops::Types& types) {
  const Layout result = call.op().params[output.position].result(call, types);
  if (!ops::can_cast(result.dtype, output.dtype)) {
    call.fail(ErrorKind::kType, "{} is {}, which cannot take a result in {}", output.name, output.dtype, result.dtype);
  }
  if (without_ones(output.shape()) != without_ones(result.shape)) {
    call.fail(ErrorKind::kValue, "{} is {}, but the result is {}", output.name, output.shape(), result.shape);
  }
}

}  // namespace

Inferred infer(const ops::Call& call) {
  const ops::OpDef& op = call.op();
  const Layout* out = call.output();

  const ops::Types types = op.types(call);
  if (out != nullptr && out->dtype != types.result && !call.casts_result()) {
    if (op.out_dtype == ops::OutDType::kResult) {
      call.fail(ErrorKind::kType, "{} is {}, but the result is {}", call.output_name(), out->dtype, types.result);
    }
    if (!ops::can_cast(types.result, out->dtype)) {
      call.fail(ErrorKind::kType, "{} is {}, which cannot take a result in {}", call.output_name(), out->dtype,
                types.result);
    }
  }

  Dims shape = op.shape(call);
  if (out != nullptr && out->shape != shape && !op.takes_as_one_element(shape, out->shape)) {
    call.fail(ErrorKind::kValue, "{} is {}, but the result is {}", call.output_name(), out->shape, shape);
  }
  for (const ops::Call::Operand& output : std::span(call.outputs()).subspan(1)) {
    if (output.layout != nullptr) check_further_output(call, output, types);
  }
  return {types, std::move(shape)};
}

}  // namespace tolera::plan
