// What Python needs to write a tensor to a file, whatever framework or device holds it.
#include "raw_bytes.h"

#include "core/layout.h"
#include "cpu/strided_copy.h"
#include "long_call.h"
#include "tensors.h"
#include "values.h"

namespace tolera::python {
namespace {

void copy_in_row_major_order(const TensorSource& source, void* to, const Progress& progress) {
  constexpr int64_t kElementsAtOnce = int64_t{1} << 22;
  const View whole(to, source.dtype, source.shape);
  const auto reader = source.open(source.shape);
  const Dims strides[] = {reader->layout().strides, whole.strides};
  const Tiling tiling(whole.shape, choose_tile(whole.shape, strides, kElementsAtOnce));
  Scratch scratch;
  for (int64_t i = 0; i < tiling.count(); ++i) {
    const Box box = tiling.at(i);
    const View from = reader->read(box, scratch);
    void* const start = const_cast<void*>(subview(whole, box).data);
    cpu::copy_strided(box.extent, size_of(whole.dtype), from.data, from.strides, start, whole.strides);
    if (progress) progress(element_count(box.extent));
  }
}

nb::object bytes_of(nb::handle tensor, nb::handle name) {
  const Tensor imported = import_from_any_device(tensor, text_from(name, "name"), Use::kCompare);
  const TensorSource source = source_of("", imported);
  const int64_t count = element_count(source.shape);
  NewTensor bytes(Layout(DType::kU8, {count * size_of(source.dtype)}), nb::handle());
  if (count != 0) {
    long_call(count, [&](const Progress& progress) { copy_in_row_major_order(source, bytes.data(), progress); });
  }
  return bytes.finish();
}

}  // namespace

nb::object copy_like(const TensorSource& source, nb::handle like) {
  NewTensor copy(Layout(source.dtype, source.shape), like);
  if (const int64_t count = element_count(source.shape); count != 0) {
    long_call(count, [&](const Progress& progress) { copy_in_row_major_order(source, copy.data(), progress); });
  }
  return copy.finish();
}

void bind_raw_bytes(nb::module_& module) {
  module.def("copy_like", [](nb::handle tensor, nb::handle name, nb::handle like) {
    const Tensor imported = import_from_any_device(tensor, text_from(name, "name"), Use::kCompare);
    return copy_like(source_of("", imported), like);
  });
  module.def("bytes_of", bytes_of);
  module.def("size_of", [](nb::handle dtype) { return size_of(parse_dtype(text_from(dtype, "dtype"))); });
}

}  // namespace tolera::python
