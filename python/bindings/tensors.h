// Tensors on their way in from Python, and results on their way out.
// tolera/inputs/_arrays.py knows each framework's habits.
#pragma once

#include <nanobind/ndarray.h>

#include <string_view>

#include "core/tensor_source.h"
#include "cuda/gpu.h"
#include "module.h"

namespace tolera::python {

// A view, and what keeps its memory alive.
struct Tensor {
  View view;
  nb::object array;                    // if it came through NumPy
  nb::ndarray<nb::ro> dlpack;          // if it came through DLPack
  bool conjugated = false;             // the values are the conjugates of those in `view`
  std::optional<cuda::Queue> queue;    // if it is on a GPU
  nb::handle producer;                 // of one on a GPU
  const Encoding* encoding = nullptr;  // of sub-byte values, of which `view` is a decoded copy
};

enum class Use {
  kRead,
  kCompare,  // may give a tensor that is `conjugated`, to be read through source_of
  kWrite,
};

// Copies only what no View can describe: swapped bytes, and elements that are not aligned.
Tensor import_tensor(nb::handle object, std::string_view name, Use use = Use::kRead);

// The same, for callers that can also work on a GPU. Where CUDA is not available, the producer copies it to the host.
Tensor import_from_any_device(nb::handle object, std::string_view name, Use use = Use::kRead);

nb::dlpack::dtype dlpack_dtype(DType dtype);

// It borrows the tensor's memory.
TensorSource source_of(std::string name, const Tensor& tensor);

bool is_numpy_scalar(nb::handle object);

// A result that lies in memory from NumPy's allocator, which asks for huge pages.
class NewTensor {
 public:
  // `layout` has no gaps. `like` is the argument whose kind of array the result will be.
  NewTensor(const Layout& layout, nb::handle like);

  void* data() const { return data_; }
  // As in NumPy, a result of rank 0 is a scalar.
  nb::object finish();

 private:
  DType dtype_;
  nb::object wrap_;  // turns the NumPy array into another kind
  nb::object array_;
  void* data_;
};

}  // namespace tolera::python
