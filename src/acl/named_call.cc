#include "acl/named_call.h"

#include <fmt/ranges.h>

#include "acl/dtypes.h"
#include "acl/executor.h"
#include "core/layout.h"
#include "core/log.h"
#include "ops/registry.h"
#include "acl/entries/chip.h"
#include "runtime/trace.h"
#include "runtime/context.h"

namespace tolera::acl {
namespace {

using Kind = ops::Param::Kind;

// Gives the mistakes that `body` finds the status of the part of the call that it looks at.
template <class Body>
auto blaming(int status, Body&& body) {
  try {
    return body();
  } catch (const Error& error) {
    throw StatusError(status, error.what());
  }
}

ops::Argument to_argument(const ops::Param& param, const AttributeSet::Value& value) {
  const auto* integer = std::get_if<int64_t>(&value);
  if (param.kind == Kind::kInts) {
    if (const auto* ints = std::get_if<Dims>(&value)) return *ints;
  } else if (param.kind == Kind::kDType) {
    if (const auto* type = std::get_if<aclDataType>(&value)) return to_dtype(*type, param.name);
    if (integer != nullptr && *integer >= 0 && *integer <= ACL_FLOAT4_E1M2) {
      return to_dtype(static_cast<aclDataType>(*integer), param.name);
    }
  } else {
    const auto* flag = std::get_if<bool>(&value);
    const auto* number = std::get_if<float>(&value);
    if (flag != nullptr && (param.kind == Kind::kFlag || param.kind == Kind::kScalar)) return Scalar(*flag);
    if (number != nullptr && param.kind != Kind::kFlag) return Scalar(*number);
    if (integer != nullptr && param.kind == Kind::kScalar) return Scalar(*integer);
  }
  const std::string_view setter = param.kind == Kind::kInts    ? "ListInt"
                                  : param.kind == Kind::kDType ? "DataType"
                                  : param.kind == Kind::kFlag  ? "Bool"
                                                               : "Float";
  fail(ErrorKind::kType, "attribute {} has the wrong type; set it with aclopSetAttr{}", param.name, setter);
}

// The sizes that two broadcast dimensions can give, of which either may be stretched if it can be 1.
SizeRange broadcast_range(SizeRange a, SizeRange b) {
  // As unsigned numbers, the -1 of "no bound" is the largest.
  const auto a_max = static_cast<uint64_t>(a.max);
  const auto b_max = static_cast<uint64_t>(b.max);
  const uint64_t max = std::max({std::min(a_max, b_max), a.min <= 1 ? b_max : 0, b.min <= 1 ? a_max : 0});
  return {a.min <= 1 && b.min <= 1 ? std::min(a.min, b.min) : std::max(a.min, b.min), static_cast<int64_t>(max)};
}

Extent extent_in(const DataBuffer& buffer, const Layout& layout, std::string_view name, int status) {
  const int64_t size = element_count(layout.shape) * size_of(layout.dtype);
  if (buffer.size < static_cast<size_t>(size)) {
    refuse(status, "{} has {} bytes, but {} {} needs {}", name, buffer.size, layout.dtype, layout.shape, size);
  }
  return {name, layout.dtype, 0, size};
}

void require_plain(const Description& description, std::string_view name) {
  blaming(ACL_ERROR_FORMAT_NOT_MATCH, [&] {
    require_plain_format(description.format, name);
    require_plain_format(description.storage_format, name);
  });
}

}  // namespace

NamedCall::NamedCall(const char* type, int input_count, const aclTensorDesc* const inputs[], int output_count,
                     const aclTensorDesc* const outputs[], const aclopAttr* attr)
    : name_(required(type, "opType")), op_(ops::find_op(name_)) {
  if (op_ == nullptr) refuse(ACL_ERROR_OP_NOT_FOUND, "there is no operator '{}'; `tolera ops` lists them", name_);
  if (op_->by_name.name == name_) entry_ = &op_->by_name;
  arguments_.resize(op_->params.size());
  take_inputs(input_count, inputs);
  if (output_count != 1) refuse(ACL_ERROR_OP_OUTPUT_NOT_MATCH, "{} has 1 output, but got {}", name_, output_count);
  output_ = Handles<Description>::get(required(outputs, "outputDesc")[0], "outputDesc[0]");
  blaming(ACL_ERROR_OP_ATTR_NOT_MATCH, [&] { take_attributes(attr); });
  infer();
}

void NamedCall::describe_output() {
  std::vector<SizeRange> ranges(result_.shape.size());
  for (int axis = 0; axis < result_.shape.size(); ++axis) ranges[axis] = result_range(axis);
  if (output_->format == ACL_FORMAT_UNDEFINED) output_->format = ACL_FORMAT_ND;
  output_->type = to_acl(result_.dtype);
  output_->shape = result_.shape;
  output_->ranges = std::move(ranges);
}

void NamedCall::check_output() {
  require_plain(*output_, "outputDesc[0]");
  const Dims& given = output_->shape;
  const auto sizes_agree = [](int64_t a, int64_t b) { return a == b || a < 0 || b < 0; };
  const bool fits = output_->has_unknown_rank() || result_.shape == Dims{ops::kUnknownRank} ||
                    std::equal(given.begin(), given.end(), result_.shape.begin(), result_.shape.end(), sizes_agree) ||
                    (op_->out_may_be_one_element && given == Dims{1});
  const DType dtype = blaming(ACL_ERROR_OP_OUTPUT_NOT_MATCH, [&] { return to_dtype(output_->type, "the output"); });
  if (fits && dtype == result_.dtype) return;
  refuse(ACL_ERROR_OP_OUTPUT_NOT_MATCH, "{}: the output is {} {}, but the result is {} {}", name_, dtype, given,
         result_.dtype, result_.shape);
}

void NamedCall::execute(const aclDataBuffer* const inputs[], const aclDataBuffer* const outputs[], aclrtStream stream,
                        bool resolves_output) {
  for (const auto& input : inputs_) require_known(*input);
  if (!resolves_output) require_known(*output_);
  check_output();
  runtime::Launch launch;
  std::vector<std::shared_ptr<const void>> copies;
  launch.plan = blaming(ACL_ERROR_OP_INPUT_NOT_MATCH, [&] { return make_plan(); });

  int slot = 0;
  int index = 0;
  for (const ops::Param& param : op_->params) {
    if (param.kind == Kind::kOutput) {
      const auto buffer = Handles<DataBuffer>::get(required(outputs, "outputs")[0], "outputs[0]");
      launch.addresses[slot++] = buffer->data;
      claim(extent_in(*buffer, result_, "outputs[0]", ACL_ERROR_OP_OUTPUT_NOT_MATCH), buffer->data);
    } else if (param.kind == Kind::kInput) {
      if (auto copy = bind_input(index++, inputs, launch, slot++)) copies.push_back(std::move(copy));
    }
  }
  // The launch's hold on its plan keeps the copies alive too.
  const plan::Plan* const plan = launch.plan.get();
  copies.push_back(std::move(launch.plan));
  launch.plan = {std::make_shared<decltype(copies)>(std::move(copies)), plan};
  runtime::find_stream(stream)->enqueue(std::move(launch));
  if (!output_->is_known()) describe_output();
}

void NamedCall::take_inputs(int count, const aclTensorDesc* const descriptions[]) {
  const auto is_input = [](const ops::Param& param) { return param.kind == Kind::kInput; };
  const auto expected = std::count_if(op_->params.begin(), op_->params.end(), is_input);
  if (count != expected) refuse(ACL_ERROR_OP_INPUT_NOT_MATCH, "{} has {} inputs, but got {}", name_, expected, count);
  for (int i = 0; i < op_->params.size(); ++i) {
    if (!is_input(op_->params[i])) continue;
    const int index = inputs_.size();
    const std::string name = fmt::format("inputDesc[{}]", index);
    inputs_.push_back(Handles<Description>::get(required(descriptions, "inputDesc")[index], name));
    const Description& input = *inputs_[index];
    layouts_[index] = {blaming(ACL_ERROR_OP_INPUT_NOT_MATCH, [&] { return to_dtype(input.type, name); }), input.shape};
    require_plain(input, name);
    if (input.shape.size() > kMaxCRank) {
      refuse(ACL_ERROR_OP_INPUT_NOT_MATCH, "{} has rank {}; the limit is {}", name, input.shape.size(), kMaxCRank);
    }
    arguments_[i] = &layouts_[index];
  }
}

void NamedCall::take_attributes(const aclopAttr* attr) {
  auto unused = attr != nullptr ? Handles<AttributeSet>::get(attr, "attr")->values : AttributeSet().values;
  std::vector<std::string_view> known;
  for (int i = 0; i < op_->params.size(); ++i) {
    const ops::Param& param = op_->params[i];
    if (param.kind == Kind::kInput || param.kind == Kind::kOutput) continue;
    known.push_back(param.name);
    if (const auto found = unused.find(param.name); found != unused.end()) {
      arguments_[i] = to_argument(param, found->second);
      unused.erase(found);
    } else if (!param.default_value) {
      fail(ErrorKind::kType, "{} needs the attribute {}", name_, param.name);
    }
  }
  if (unused.empty()) return;
  fail(ErrorKind::kType, "{} has no attribute '{}'; it has: {}", name_, unused.begin()->first,
       known.empty() ? "none" : fmt::format("{}", fmt::join(known, ", ")));
}

void NamedCall::infer() {
  TOLERA_LOG(kDebug, "{}({})", name_, plan::describe_arguments(*op_, arguments_));
  try {
    plan::require_chip_support(*op_, arguments_, entry_);
    const ops::Call call(*op_, arguments_, entry_);
    const DType dtype = op_->types(call).result;
    result_ = Layout(dtype, blaming(ACL_ERROR_OP_INPUT_NOT_MATCH, [&] { return op_->shape(call); }));
  } catch (const Error& error) {
    // Apart from the shape rule, these look at the dtypes of inputs and at the values of attributes.
    refuse(error.kind() == ErrorKind::kValue ? ACL_ERROR_OP_ATTR_NOT_MATCH : ACL_ERROR_OP_INPUT_NOT_MATCH, "{}",
           error.what());
  }
}

SizeRange NamedCall::result_range(int axis) {
  if (result_.shape[axis] != ops::kUnknownSize) return {result_.shape[axis], result_.shape[axis]};
  if (inputs_.size() == 1) {
    // Inferring again with the smallest and the largest shape follows the axis through any rule.
    const auto size_at = [&](int64_t SizeRange::*bound) {
      for (int own = 0; own < layouts_[0].shape.size(); ++own) layouts_[0].shape[own] = inputs_[0]->range(own).*bound;
      return op_->shape(ops::Call(*op_, arguments_, entry_))[axis];
    };
    return {size_at(&SizeRange::min), size_at(&SizeRange::max)};
  }
  std::optional<SizeRange> range;
  for (const auto& input : inputs_) {
    const int own = axis - (result_.shape.size() - input->shape.size());
    if (own < 0 || input->shape[own] != ops::kUnknownSize) continue;
    range = range ? broadcast_range(*range, input->range(own)) : input->range(own);
  }
  return range.value_or(SizeRange{});
}

std::shared_ptr<const plan::Plan> NamedCall::make_plan() const {
  std::vector<ops::Argument> arguments = arguments_;
  for (int i = 0; i < op_->params.size(); ++i) {
    if (op_->params[i].kind == Kind::kOutput) arguments[i] = &result_;
  }
  return std::make_shared<plan::Plan>(plan::make_plan(*op_, arguments, entry_, kMaxCRank));
}

std::shared_ptr<const void> NamedCall::bind_input(int index, const aclDataBuffer* const inputs[],
                                                  runtime::Launch& launch, int slot) const {
  const Description& input = *inputs_[index];
  const std::string name = fmt::format("inputs[{}]", index);
  const DataBuffer buffer = input.constant ? DataBuffer{input.constant->data(), input.constant->size()}
                                           : *Handles<DataBuffer>::get(required(inputs, "inputs")[index], name);
  const Extent extent = extent_in(buffer, layouts_[index], name, ACL_ERROR_OP_INPUT_NOT_MATCH);
  launch.addresses[slot] = buffer.data;
  if (input.constant || input.is_on_host) launch.host_bytes[slot] = extent.size;
  if (input.constant) return input.constant;
  if (!input.is_on_host) {
    claim(extent, buffer.data);
    return nullptr;
  }
  // The caller may release host memory as soon as the call returns.
  const auto bytes = array_of(static_cast<const std::byte*>(buffer.data), extent.size, name);
  auto copy = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
  launch.addresses[slot] = copy->data();
  return copy;
}

void NamedCall::require_known(const Description& description) const {
  if (description.is_known()) return;
  refuse(ACL_ERROR_OP_UNSUPPORTED_DYNAMIC, "{} cannot run on the unknown shape {}", name_, description.shape);
}

}  // namespace tolera::acl
