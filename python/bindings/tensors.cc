#include "tensors.h"

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define NPY_TARGET_VERSION NPY_1_23_API_VERSION
#include <numpy/arrayobject.h>

#include "core/layout.h"
#include "cpu/strided_copy.h"
#include "cuda/comparison/source.h"
#include "cuda/self_check.h"
#include "formats/encodings/sub_byte.h"
#include "gpu.h"
#include "values.h"

namespace tolera::python {
namespace {

using Code = nb::dlpack::dtype_code;

struct Spelling {
  DType dtype;
  Code code;
  int numpy_type;    // of the same size, where NumPy lacks the dtype
  const char* name;  // in ml_dtypes and PyTorch, where NumPy lacks the dtype
};

// In the order of DType.
constexpr Spelling kSpellings[kDTypeCount] = {
    {DType::kBool, Code::Bool, NPY_BOOL},
    {DType::kI8, Code::Int, NPY_INT8},
    {DType::kI16, Code::Int, NPY_INT16},
    {DType::kI32, Code::Int, NPY_INT32},
    {DType::kI64, Code::Int, NPY_INT64},
    {DType::kU8, Code::UInt, NPY_UINT8},
    {DType::kU16, Code::UInt, NPY_UINT16},
    {DType::kU32, Code::UInt, NPY_UINT32},
    {DType::kU64, Code::UInt, NPY_UINT64},
    {DType::kF8E4M3FN, Code::Float8_E4M3FN, NPY_UINT8, "float8_e4m3fn"},
    {DType::kF8E4M3FNUZ, Code::Float8_E4M3FNUZ, NPY_UINT8, "float8_e4m3fnuz"},
    {DType::kF8E5M2, Code::Float8_E5M2, NPY_UINT8, "float8_e5m2"},
    {DType::kF8E5M2FNUZ, Code::Float8_E5M2FNUZ, NPY_UINT8, "float8_e5m2fnuz"},
    {DType::kF8E8M0, Code::Float8_E8M0FNU, NPY_UINT8, "float8_e8m0fnu"},
    {DType::kF16, Code::Float, NPY_FLOAT16},
    {DType::kBF16, Code::Bfloat, NPY_INT16, "bfloat16"},
    {DType::kF32, Code::Float, NPY_FLOAT32},
    {DType::kF64, Code::Float, NPY_FLOAT64},
    {DType::kC64, Code::Complex, NPY_COMPLEX64},
    {DType::kC128, Code::Complex, NPY_COMPLEX128},
};

// Never released: they live as long as the process.
nb::handle export_array;
nb::handle wrapper_for;
nb::handle extension_dtype;

PyArrayObject* as_array(nb::handle object) { return reinterpret_cast<PyArrayObject*>(object.ptr()); }

DType dtype_of_array(PyArrayObject* array, std::string_view name) {
  int type = PyArray_TYPE(array);
  if (type == NPY_LONGLONG || type == NPY_ULONGLONG) type = type == NPY_LONGLONG ? NPY_INT64 : NPY_UINT64;
  for (const Spelling& spelling : kSpellings) {
    if (spelling.name == nullptr && spelling.numpy_type == type) return spelling.dtype;
  }
  constexpr std::string_view kModule = "ml_dtypes.";
  const std::string_view type_name = PyArray_DESCR(array)->typeobj->tp_name;
  for (const Spelling& spelling : kSpellings) {
    if (spelling.name == nullptr || !type_name.starts_with(kModule)) continue;
    if (type_name.substr(kModule.size()) == spelling.name) return spelling.dtype;
  }
  fail(ErrorKind::kType, "{} has dtype {}; accepted: {}", name,
       nb::str(nb::handle(reinterpret_cast<PyObject*>(PyArray_DESCR(array)))).c_str(), to_string(kAllDTypes));
}

bool has_whole_strides(PyArrayObject* array, int size) {
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    if (PyArray_DIM(array, axis) > 1 && (PyArray_STRIDE(array, axis) & (size - 1)) != 0) return false;
  }
  return true;
}

void take_numpy(nb::object object, std::string_view name, Use use, Tensor& tensor) {
  PyArrayObject* array = as_array(object);
  View& view = tensor.view;
  view.dtype = dtype_of_array(array, name);
  const int size = size_of(view.dtype);
  if (use == Use::kWrite && !PyArray_ISWRITEABLE(array)) fail(ErrorKind::kValue, "{} is read-only", name);
  const bool swapped = !PyArray_ISNOTSWAPPED(array);
  if (swapped || !PyArray_ISALIGNED(array) || !has_whole_strides(array, size)) {
    if (use == Use::kWrite) fail(ErrorKind::kValue, "{} must be aligned and in this machine's byte order", name);
    object = checked(swapped ? call_c_api(PyArray_Byteswap, array, npy_bool{0})
                             : call_c_api(PyArray_NewCopy, array, NPY_KEEPORDER));
    array = as_array(object);
  }
  view.data = PyArray_DATA(array);
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    view.shape.push_back(PyArray_DIM(array, axis));
    view.strides.push_back(PyArray_STRIDE(array, axis) / size);
  }
  tensor.array = std::move(object);
}

void open_capsule(nb::handle capsule, std::string_view name, Use use, Tensor& tensor) {
  if (use != Use::kWrite) {
    if (!nb::try_cast(capsule, tensor.dlpack, false)) fail(ErrorKind::kType, "{} gave no usable DLPack capsule", name);
    return;
  }
  nb::ndarray<> writable;
  if (!nb::try_cast(capsule, writable, false)) fail(ErrorKind::kValue, "{} is read-only", name);
  tensor.dlpack = nb::ndarray<nb::ro>(writable);
}

bool is_on_gpu(const nb::ndarray<nb::ro>& given) {
  return given.device_type() == nb::device::cuda::value || given.device_type() == nb::device::cuda_managed::value;
}

void view_dlpack(std::string_view name, Tensor& tensor) {
  const auto& given = tensor.dlpack;
  const int device = given.device_type();
  if (!tensor.queue && device != nb::device::cpu::value && device != nb::device::cuda_host::value) {
    fail(ErrorKind::kType, "{} is on a device of DLPack type {}; move it to the CPU first", name, device);
  }
  const auto* const spelling = std::find_if(std::begin(kSpellings), std::end(kSpellings), [&](const Spelling& each) {
    return given.dtype() == dlpack_dtype(each.dtype);
  });
  if (spelling == std::end(kSpellings)) {
    fail(ErrorKind::kType, "{} has a dtype of {} bits with DLPack code {}; accepted: {}", name, given.dtype().bits,
         given.dtype().code, to_string(kAllDTypes));
  }
  tensor.view = {given.data(), spelling->dtype, Dims(std::span(given.shape_ptr(), given.ndim())),
                 Dims(std::span(given.stride_ptr(), given.ndim()))};
  if (const auto problem = layout_problem(tensor.view)) fail(ErrorKind::kValue, "{} {}", name, *problem);
  if (given.data() == nullptr && element_count(tensor.view.shape) != 0) {
    fail(ErrorKind::kValue, "{} has shape {}, but no memory", name, tensor.view.shape);
  }
}

// For a tensor on a GPU that cannot be used.
Tensor import_host_copy(nb::handle object, std::string_view name, Use use, const std::string& problem) {
  if (use == Use::kWrite) {
    throw cuda::Failure(cuda::kUnavailable, fmt::format("{}. So {} must be on the CPU", problem, name));
  }
  const nb::object memory = call_python(python_function("tolera.inputs._cuda", "export_host_copy"), object,
                                        python_text(name), python_text(problem));
  Tensor copy;
  if (PyArray_Check(memory.ptr())) {
    take_numpy(memory, name, use, copy);
  } else {
    open_capsule(memory, name, use, copy);
    view_dlpack(name, copy);
  }
  return copy;
}

class ConjugateReader final : public TensorReader {
 public:
  explicit ConjugateReader(const View& view) : TensorReader(view), view_(view) {}

  View read(const Box& box, Scratch& scratch) const override {
    const int size = size_of(view_.dtype);
    const int64_t bytes = element_count(box.extent) * size;
    std::byte* const copy = scratch.reserve(bytes);
    const View stored = subview(view_, box);
    cpu::copy_strided(box.extent, size, stored.data, stored.strides, copy, dense_strides(box.extent));
    // An element's last byte holds the sign of its imaginary part.
    for (int64_t last = size - 1; last < bytes; last += size) copy[last] ^= std::byte{0x80};
    return {copy, view_.dtype, box.extent};
  }

 private:
  View view_;
};

}  // namespace

nb::dlpack::dtype dlpack_dtype(DType dtype) {
  return {static_cast<uint8_t>(kSpellings[static_cast<int>(dtype)].code), static_cast<uint8_t>(8 * size_of(dtype)), 1};
}

Tensor import_tensor(nb::handle object, std::string_view name, Use use) {
  Tensor tensor = import_from_any_device(object, name, use);
  if (tensor.queue) fail(ErrorKind::kType, "{} is on a CUDA device; move it to the CPU first", name);
  return tensor;
}

Tensor import_from_any_device(nb::handle object, std::string_view name, Use use) {
  Tensor tensor;
  if (PyArray_CheckExact(object.ptr()) &&
      (use != Use::kCompare || !PyArray_ISUSERDEF(as_array(object)) || PyArray_ITEMSIZE(as_array(object)) > 1)) {
    take_numpy(nb::borrow(object), name, use, tensor);
    return tensor;
  }
  const nb::object exported = call_python(export_array, object, python_text(name), nb::bool_(use == Use::kWrite),
                                          nb::bool_(use == Use::kCompare));
  const nb::object memory = exported[0];
  tensor.conjugated = nb::cast<bool>(exported[1]);
  if (!exported[2].is_none()) tensor.encoding = &formats::sub_byte_codec(nb::str(exported[2]).c_str())->encoding;
  if (PyArray_Check(memory.ptr())) {
    take_numpy(memory, name, use, tensor);
    return tensor;
  }
  open_capsule(memory, name, use, tensor);
  if (is_on_gpu(tensor.dlpack)) {
    const int gpu = tensor.dlpack.device_id();
    if (const auto problem = cuda::why_unavailable(gpu)) return import_host_copy(object, name, use, *problem);
    tensor.queue = queue_of(object, gpu);
    tensor.producer = object;
  }
  view_dlpack(name, tensor);
  return tensor;
}

TensorSource source_of(std::string name, const Tensor& tensor) {
  if (tensor.queue) return cuda::source_of(std::move(name), {tensor.view, tensor.queue->gpu, tensor.queue->stream});
  TensorSource source = tolera::source_of(std::move(name), tensor.view);
  if (tensor.encoding != nullptr) source.encoding = lasting(*tensor.encoding);
  if (tensor.conjugated) {
    source.open = [view = tensor.view](const Dims&) { return std::make_unique<ConjugateReader>(view); };
  }
  return source;
}

bool is_numpy_scalar(nb::handle object) { return PyArray_IsScalar(object.ptr(), Generic); }

NewTensor::NewTensor(const Layout& layout, nb::handle like) : dtype_(layout.dtype), wrap_(nb::none()) {
  if (like.is_valid() && !PyArray_Check(like.ptr())) wrap_ = call_python(wrapper_for, like);
  const Spelling& spelling = kSpellings[static_cast<int>(dtype_)];
  auto* const descriptor =
      spelling.name != nullptr && wrap_.is_none()
          ? reinterpret_cast<PyArray_Descr*>(call_python(extension_dtype, nb::str(spelling.name)).release().ptr())
          : PyArray_DescrFromType(spelling.numpy_type);
  Dims strides = layout.strides;
  for (int64_t& stride : strides) stride *= size_of(dtype_);
  array_ = checked(PyArray_NewFromDescr(&PyArray_Type, descriptor, layout.shape.size(), layout.shape.data(),
                                        strides.data(), nullptr, 0, nullptr));
  data_ = PyArray_DATA(as_array(array_));
}

nb::object NewTensor::finish() {
  if (wrap_.is_none()) return checked(PyArray_Return(as_array(array_.release())));
  const char* const name = kSpellings[static_cast<int>(dtype_)].name;
  return name != nullptr ? call_python(wrap_, array_, nb::str(name)) : call_python(wrap_, array_);
}

void bind_tensors(nb::module_& /*module*/) {
  if (_import_array() < 0) throw nb::python_error();
  const nb::module_ arrays = nb::module_::import_("tolera.inputs._arrays");
  export_array = nb::object(arrays.attr("export_decoded")).release();
  wrapper_for = nb::object(arrays.attr("wrapper_for")).release();
  extension_dtype = nb::object(arrays.attr("extension_dtype")).release();
}

}  // namespace tolera::python
