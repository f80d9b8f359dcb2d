#include "acl/named_call.h"

#include <fmt/ranges.h>

#include "acl/dtypes.h"
#include "acl/entries/chip.h"
#include "acl/entries/entries.h"
#include "acl/executor.h"
#include "core/layout.h"
#include "core/log.h"
#include "runtime/context.h"
#include "runtime/devices.h"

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

// The tag of the output among the tensors of a call.
constexpr int kOutputTag = -1;

const ops::OpDef& op_named(std::string_view name) {
  const ops::OpDef* const op = find_op(name);
  if (op == nullptr) refuse(ACL_ERROR_OP_NOT_FOUND, "there is no operator '{}'; `tolera ops` lists them", name);
  return *op;
}

// None for an operator that is called by its own name.
const ops::Entry* entry_named(std::string_view name, const ops::OpDef& op) {
  if (name == op.name) return nullptr;
  const Entries& entries = entries_of(op);
  return name == entries.row.other_name ? &*entries.by_other_name : &*entries.by_name;
}

// It borrows text.
ops::Argument to_argument(const ops::Param& param, const AttributeSet::Value& value) {
  const auto* flag = std::get_if<bool>(&value);
  const auto* integer = std::get_if<int64_t>(&value);
  const auto* number = std::get_if<float>(&value);
  const auto* text = std::get_if<std::string>(&value);
  std::string_view setter;
  switch (param.kind) {
    case Kind::kScalar:
      if (flag != nullptr) return Scalar(*flag);
      if (integer != nullptr) return Scalar(*integer);
      [[fallthrough]];
    case Kind::kTolerance:
    case Kind::kFloat:
      if (number != nullptr) return Scalar(*number);
      setter = "Float";
      break;
    case Kind::kInteger:
      if (integer != nullptr) return Scalar(*integer);
      setter = "Int";
      break;
    case Kind::kInts:
      if (const auto* ints = std::get_if<Dims>(&value)) return *ints;
      setter = "ListInt";
      break;
    case Kind::kFlag:
      if (flag != nullptr) return Scalar(*flag);
      setter = "Bool";
      break;
    case Kind::kEnum:
      if (integer != nullptr) return Scalar(*integer);
      [[fallthrough]];
    case Kind::kString:
      if (text != nullptr) return std::string_view(*text);
      setter = "String";
      break;
    case Kind::kDType:
      if (const auto* type = std::get_if<aclDataType>(&value)) return to_dtype(*type, param.name);
      if (integer != nullptr && *integer >= 0 && *integer <= ACL_FLOAT4_E1M2) {
        return to_dtype(static_cast<aclDataType>(*integer), param.name);
      }
      setter = "DataType";
      break;
    case Kind::kInput:
    case Kind::kTensor:
    case Kind::kTensorList:
    case Kind::kOutput:
      break;
  }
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
    : name_(required(type, "opType")), op_(op_named(name_)), call_(op_, entry_named(name_, op_)) {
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
                    op_.takes_as_one_element(result_.shape, given);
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

  for (const plan::Binder::Tensor& tensor : call_.tensors()) {
    if (tensor.tag == kOutputTag) {
      const auto buffer = Handles<DataBuffer>::get(required(outputs, "outputs")[0], "outputs[0]");
      launch.addresses.push_back(buffer->data);
      launch.host_bytes.push_back(0);
      claim(name_, extent_in(*buffer, result_, "outputs[0]", ACL_ERROR_OP_OUTPUT_NOT_MATCH), buffer->data);
    } else if (auto copy = bind_input(tensor.tag, inputs, launch)) {
      copies.push_back(std::move(copy));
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
  // The descriptions fill the parameters in order: a list takes all that are left.
  int least = 0;
  std::vector<int> positions;
  for (int i = 0; i < op_.params.size(); ++i) {
    if (!op_.params[i].reads_tensors()) continue;
    positions.push_back(i);
    least += op_.params[i].is_optional ? 0 : 1;
  }
  const bool ends_in_list = !positions.empty() && op_.params[positions.back()].kind == Kind::kTensorList;
  if (count < least || (count > std::ssize(positions) && !ends_in_list)) {
    const bool is_fixed = least == std::ssize(positions) && !ends_in_list;
    const std::string_view bound = is_fixed ? "" : count < least ? "at least " : "at most ";
    refuse(ACL_ERROR_OP_INPUT_NOT_MATCH, "{} has {}{} inputs, but got {}", name_, bound,
           count < least ? least : std::ssize(positions), count);
  }
  for (int index = 0; index < count; ++index) {
    const std::string name = fmt::format("inputDesc[{}]", index);
    inputs_.push_back(Handles<Description>::get(required(descriptions, "inputDesc")[index], name));
    const Description& input = *inputs_[index];
    layouts_.emplace_back(blaming(ACL_ERROR_OP_INPUT_NOT_MATCH, [&] { return to_dtype(input.type, name); }),
                          input.shape);
    require_plain(input, name);
    if (input.shape.size() > kMaxCRank) {
      refuse(ACL_ERROR_OP_INPUT_NOT_MATCH, "{} has rank {}; the limit is {}", name, input.shape.size(), kMaxCRank);
    }
    // Only the rules of operators that are one loop can follow an unknown size.
    if (op_.lower != nullptr) require_known(input);
  }
  for (int index = 0; index < count; ++index) {
    call_.set_tensor(positions[std::min<size_t>(index, positions.size() - 1)], layouts_[index], nullptr, index);
  }
}

void NamedCall::take_attributes(const aclopAttr* attr) {
  if (attr != nullptr) attributes_ = *Handles<AttributeSet>::get(attr, "attr");
  const std::string_view other_name = entries_of(op_).row.other_dtype_name;
  if (const auto other = attributes_.values.find(other_name);
      !other_name.empty() && other != attributes_.values.end()) {
    if (!attributes_.values.emplace("dtype", other->second).second)
      fail(ErrorKind::kType, "{} takes dtype or {}, not both", name_, other_name);
    attributes_.values.erase(other);
  }
  std::vector<std::string_view> known;
  for (int i = 0; i < op_.params.size(); ++i) {
    const ops::Param& param = op_.params[i];
    if (param.reads_tensors() || param.is_output()) continue;
    known.push_back(param.name);
    if (const auto found = attributes_.values.find(param.name); found != attributes_.values.end()) {
      call_.set(i, to_argument(param, found->second));
    } else if (param.is_required()) {
      fail(ErrorKind::kType, "{} needs the attribute {}", name_, param.name);
    }
  }
  for (const auto& attribute : attributes_.values) {
    if (std::find(known.begin(), known.end(), attribute.first) != known.end()) continue;
    fail(ErrorKind::kType, "{} has no attribute '{}'; it has: {}", name_, attribute.first,
         known.empty() ? "none" : fmt::format("{}", fmt::join(known, ", ")));
  }
}

void NamedCall::infer() {
  TOLERA_LOG(kDebug, "{}({})", name_, ops::describe_arguments(op_, call_.arguments()));
  try {
    require_chip_support(call_);
    const ops::Call call = call_.call();
    const DType dtype = op_.types(call).result;
    result_ = Layout(dtype, blaming(ACL_ERROR_OP_INPUT_NOT_MATCH, [&] { return op_.shape(call); }));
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
      return op_.shape(call_.call())[axis];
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

std::shared_ptr<const plan::Plan> NamedCall::make_plan() {
  call_.set_tensor(op_.output_position(), result_, nullptr, kOutputTag);
  auto plan = std::make_shared<plan::Plan>(call_.plan(runtime::device(0).backend(), kMaxCRank));
  plan->remark_on = chip_fallback;
  return plan;
}

std::shared_ptr<const void> NamedCall::bind_input(int index, const aclDataBuffer* const inputs[],
                                                  runtime::Launch& launch) const {
  const Description& input = *inputs_[index];
  const std::string name = fmt::format("inputs[{}]", index);
  const DataBuffer buffer = input.constant ? DataBuffer{input.constant->data(), input.constant->size()}
                                           : *Handles<DataBuffer>::get(required(inputs, "inputs")[index], name);
  const Extent extent = extent_in(buffer, layouts_[index], name, ACL_ERROR_OP_INPUT_NOT_MATCH);
  launch.addresses.push_back(buffer.data);
  launch.host_bytes.push_back(input.constant || input.is_on_host ? extent.size : 0);
  if (input.constant) return input.constant;
  if (!input.is_on_host) {
    claim(name_, extent, buffer.data);
    return nullptr;
  }
  // The caller may release host memory as soon as the call returns.
  const auto bytes = array_of(static_cast<const std::byte*>(buffer.data), extent.size, name);
  auto copy = std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
  launch.addresses.back() = copy->data();
  return copy;
}

void NamedCall::require_known(const Description& description) const {
  if (description.is_known()) return;
  refuse(ACL_ERROR_OP_UNSUPPORTED_DYNAMIC, "{} cannot run on the unknown shape {}", name_, description.shape);
}

}  // namespace tolera::acl
