#include "formats/pickle/pickled_array.h"

#include <algorithm>

#include "core/dtypes.h"
#include "core/layout.h"
#include "formats/npy/npy.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

using Kind = PickleValue::Kind;

struct ArrayParts {
  PickleValue dtype;
  PickleValue shape;
  PickleValue data;
  bool fortran_order = false;
  PickleValue axis_order;  // None, or the transposition to apply to the stored shape
};

ArrayParts parts_of(const Pickle& pickle, const PickleNode& array) {
  const std::string maker = pickle.global_name(array.callee);
  if (maker.ends_with("._mareconstruct")) refuse("it is a masked array; save its data and its mask as plain arrays");
  if (maker.ends_with("._frombuffer")) {
    const auto arguments = pickle.items(array.arguments, 4);
    return {arguments[1], arguments[2], arguments[0], pickle.text(arguments[3]) == "F",
            arguments.size() > 4 ? arguments[4] : PickleValue{}};
  }
  const auto state = pickle.items(array.state, 5);
  if (state.size() > 5) refuse("it is a subclass of ndarray with state of its own; save it as a plain array");
  return {state[2], state[1], state[4], pickle.integer(state[3]) != 0};
}

// A string such as "f4", or the class of a type from outside NumPy.
PickleValue type_code(const Pickle& pickle, PickleValue dtype) {
  if (pickle.callee_name(dtype) != "numpy.dtype") refuse("its NumPy dtype is not supported");
  return pickle.items(pickle.node(dtype).arguments, 1)[0];
}

DType dtype_of_code(const Pickle& pickle, PickleValue code, std::optional<DType> told) {
  if (code.kind != Kind::kGlobal) return numpy_dtype(pickle.text(code), told);
  const std::string name = pickle.global_name(code);
  constexpr std::string_view kModule = "ml_dtypes.";
  if (name.starts_with(kModule)) {
    if (const auto dtype = dtype_named(name.substr(kModule.size()))) return *dtype;
  }
  refuse("its dtype {} is not supported", quote(name));
}

}  // namespace

std::string bytes_of_characters(std::string_view utf8) {
  std::string bytes;
  bytes.reserve(utf8.size());
  for (size_t i = 0; i < utf8.size(); ++i) {
    const auto lead = static_cast<uint8_t>(utf8[i]);
    if (lead < 0x80) {
      bytes += utf8[i];
    } else if ((lead & 0xfe) == 0xc2 && ++i < utf8.size()) {
      bytes += static_cast<char>(lead << 6 | (utf8[i] & 0x3f));
    } else {
      refuse("the pickle is damaged: an array's data is not Latin-1");
    }
  }
  return bytes;
}

bool makes_arrays(std::string_view global_name) {
  return global_name.starts_with("numpy.") &&
         (global_name.ends_with(".multiarray._reconstruct") || global_name.ends_with("._frombuffer") ||
          global_name.ends_with("._mareconstruct"));
}

bool is_array_without_numbers(const Pickle& pickle, const PickleNode& node) {
  if (!makes_arrays(pickle.global_name(node.callee))) return false;
  try {
    return pickle.text(type_code(pickle, parts_of(pickle, node).dtype)).substr(0, 1).find_first_of("OUSMm") == 0;
  } catch (const Error&) {
    return false;  // It counts as a tensor, and locating that reports the cause under its name.
  }
}

StoredTensor PickledArrays::locate(const PickleNode& array) {
  const ArrayParts parts = parts_of(pickle_, array);
  const DType dtype = dtype_of_code(pickle_, type_code(pickle_, parts.dtype), told_);
  const Dims shape = pickle_.dims(parts.shape);
  const std::shared_ptr<const Bytes> data = contents(parts.data);
  if (dense_byte_count(dtype, shape) != data->size()) {
    refuse("the pickle is damaged: {} bytes do not make an array of {} {}", data->size(), dtype, shape);
  }
  Layout layout(dtype, shape, parts.fortran_order ? fortran_strides(shape) : dense_strides(shape));
  if (parts.axis_order.kind != Kind::kNone) {
    const Dims axes = pickle_.dims(parts.axis_order);
    const Dims all = axes_by_stride(layout.strides);
    if (!std::is_permutation(axes.begin(), axes.end(), all.begin(), all.end())) {
      refuse("the pickle is damaged: {} is no order for the axes of {}", axes, shape);
    }
    layout = {dtype, permute(shape, axes), permute(layout.strides, axes)};
  }
  const bool big_endian = pickle_.text(pickle_.items(pickle_.node(parts.dtype).state, 2)[1]) == ">";
  return {layout, {data->reopener()}, big_endian};
}

std::shared_ptr<const Bytes> PickledArrays::contents(PickleValue data) {
  if (data.kind == Kind::kObject) {
    const std::string maker = pickle_.callee_name(data);
    const auto arguments = pickle_.items(pickle_.node(data).arguments);
    if (maker.ends_with(".bytes") && arguments.empty()) return bytes_in_memory({});
    if (maker == "_codecs.encode" && arguments.size() == 2 && pickle_.text(arguments[1]) == "latin1") {
      data = arguments[0];
    }
  }
  const std::string_view text = pickle_.text(data);
  std::shared_ptr<const Bytes>& bytes = contents_[data.number];
  if (!bytes) bytes = bytes_in_memory(data.kind == Kind::kText ? bytes_of_characters(text) : std::string(text));
  return bytes;
}

}  // namespace tolera::formats
