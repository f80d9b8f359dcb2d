#include "support/sweep.h"

#include <gtest/gtest.h>

#include "support/errors.h"
#include "support/sweep_case.h"

namespace tolera::test {
namespace {

using ParamKind = ops::Param::Kind;

void add_input(const ops::OpDef& op, const ops::Param& param, const Signature& start, std::vector<Signature>& calls) {
  const bool has_scalar = std::any_of(start.inputs.begin(), start.inputs.end(), [](auto in) { return in.is_scalar; });
  for (const DType dtype :
       (param.kind == ParamKind::kInput && !param.dtypes.empty() ? param.dtypes : op.dtypes).members()) {
    const auto add = [&](bool is_scalar) { calls.emplace_back(start).inputs.push_back({dtype, is_scalar}); };
    if (param.kind == ParamKind::kTensor) {
      add(false);
    } else if (param.kind == ParamKind::kInput) {
      add(false);
      if (op.shape.stretch == ops::ShapeRule::Stretch::kEachOther && param.dtypes.empty() && !has_scalar) add(true);
    } else if (start.inputs.empty() || DTypeSet{DType::kBool, DType::kI32, DType::kF64, DType::kC64}.contains(dtype)) {
      add(true);  // a factor matters only by its kind
    }
  }
}

// Every combination of the declared dtypes, but for that of the output.
std::vector<Signature> declared_signatures(const ops::OpDef& op) {
  std::vector<Signature> calls(1);
  for (const ops::Param& param : op.params) {
    if (!param.is_operand() && param.kind != ParamKind::kDType) continue;
    std::vector<Signature> longer;
    for (const Signature& start : calls) {
      if (param.is_operand()) {
        add_input(op, param, start, longer);
        continue;
      }
      if (param.is_optional) longer.push_back(start);
      for (const DType dtype : op.dtypes.members()) longer.emplace_back(start).chosen = dtype;
    }
    calls = std::move(longer);
  }
  return calls;
}

bool accepts(const ops::OpDef& op, TypeRule types, const Signature& call) {
  const std::optional<Typing> typing = types(call);
  if (!typing) return false;
  for (const ops::Param& param : op.params) {
    if (param.kind == ParamKind::kOutput && !param.dtypes.empty() && !param.dtypes.contains(call.out)) return false;
  }
  return op.out_dtype == ops::OutDType::kResult ? call.out == typing->result : may_cast(typing->result, call.out);
}

void require_refusal(const ops::OpDef& op, const Signature& call) {
  try {
    SweepCase::plan_only(op, call);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::kType) return;
  }
  refute(text_of(call) + " must be refused for its dtypes");
}

}  // namespace

Sweep& Sweep::reference(Reference reference) {
  reference_ = std::move(reference);
  return *this;
}

Sweep& Sweep::reference(Real (*function)(Real)) {
  return reference([function](const Point& point) { return function(point.x[0].real()); });
}

Sweep& Sweep::max_ulp(Real ulps) {
  max_ulp_ = ulps;
  return *this;
}

Sweep& Sweep::briefly() {
  is_brief_ = true;
  return *this;
}

void Sweep::run() const {
  Random random(1);
  std::vector<Signature> accepted;
  const std::vector<Signature> declared = declared_signatures(op_);
  // With few combinations of inputs, each is run into every output dtype.
  const bool every_output = declared.size() <= 20 && !is_brief_;
  for (Signature call : declared) {
    std::vector<Signature> outputs;
    for (const DType out : every_dtype()) {
      call.out = out;
      if (accepts(op_, types_, call)) {
        outputs.push_back(call);
      } else if (every_output || random.one_in(4)) {
        require_refusal(op_, call);
      }
    }
    if (outputs.empty()) continue;
    const DType any_output = random.pick(outputs).out;
    for (const Signature& own : outputs) {
      const bool is_natural = own.out == types_(own)->result;
      if (!every_output && !is_natural && own.out != any_output) continue;
      SweepCase(*this, own, {random.between(130, 200)}, random, /*wild=*/true).check();
      // The usual calls, of one dtype throughout, get most of the random cases.
      const bool is_usual = is_natural && (own.inputs.size() < 2 || own.inputs[0].dtype == own.inputs[1].dtype);
      accepted.insert(accepted.end(), is_usual ? 12 : 1, own);
    }
  }
  ASSERT_FALSE(accepted.empty());

  for_all(device_under_test().random_cases() / (is_brief_ ? 4 : 1), [&](Random& choices) {
    const Signature call = choices.pick(accepted);
    const Dims shape = any_shape(choices, is_brief_ ? 3000 : device_under_test().most_elements());
    SweepCase(*this, call, shape, choices, /*wild=*/choices.one_in(3)).check();
  });
}

}  // namespace tolera::test
