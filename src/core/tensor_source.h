// Where comparisons get their tensors. `formats` implements these interfaces for files; `compare` only uses them.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/scratch.h"
#include "core/tiling.h"
#include "tolera/view.h"

namespace tolera {

struct Encoding;
struct QuantisationRecipe;

// An open tensor, read box by box in any order and from any thread.
class TensorReader {
 public:
  explicit TensorReader(Layout layout) : layout_(std::move(layout)) {}
  virtual ~TensorReader() = default;

  // The strides are those of the storage: they tell which boxes are cheap to read.
  const Layout& layout() const { return layout_; }

  // A view, in native byte order and with any strides, of a box that is not empty. It may point into `scratch`, which
  // grows to no more than a small multiple of the box.
  virtual View read(const Box& box, Scratch& scratch) const = 0;

 private:
  Layout layout_;
};

// Reads a tensor that is already in memory, without copying it.
class ViewReader final : public TensorReader {
 public:
  explicit ViewReader(const View& view) : TensorReader(view), view_(view) {}
  View read(const Box& box, Scratch& /*scratch*/) const override { return subview(view_, box); }

 private:
  View view_;
};

// A tensor in a GPU's memory, with the cudaStream_t on which it is ready.
struct GpuView {
  View view;
  int gpu = 0;
  void* stream = nullptr;
};

// What only the tensors of a quantised checkpoint have.
struct WeightNotes {
  std::string description{};  // of codes: the JSON that the file's metadata has on their weight
  std::string part_of{};      // of a part that is compared as it is stored: the plain name of its weight
  std::string fault{};        // why its parts make no weight, which fails it whatever its values
  // Of a decoded weight: looks for a fault in the values of its parts, such as a scale that is NaN. Empty if none.
  std::function<std::string()> find_fault{};
};

// A tensor that holds no file open until it is opened.
struct TensorSource {
  std::string name;  // as reported; empty for a nameless tensor
  // What pairs it with the other side, where that is not the name: in a folder, "out/x" for "out/x.npy".
  std::optional<std::string> pairing_name;
  DType dtype = DType::kF32;
  Dims shape;
  // Raw data that was given no shape. It is flat, and takes its partner's shape.
  bool shapeless = false;
  // Gets `shape`, or for a shapeless tensor any shape with as many elements.
  std::function<std::unique_ptr<TensorReader>(const Dims& shape)> open;
  // Two such tensors are compared where they are, without being opened.
  std::shared_ptr<const GpuView> on_gpu;
  // Of quantised or sub-byte data, which is read decoded, as `dtype`.
  std::shared_ptr<const Encoding> encoding{};
  // For a tensor that is no part of its model's state, what such tensors are: "the constants of an ONNX graph".
  std::string_view extra_kind{};
  // Its format keeps no leading axes of size 1, so that it may have had some.
  bool may_lack_leading_ones = false;
  // Of codes whose file says which tensors scale them, and how.
  std::shared_ptr<const QuantisationRecipe> recipe{};
  std::shared_ptr<const WeightNotes> notes{};

  bool is_faulty() const { return notes && !notes->fault.empty(); }
};

TensorSource source_of(std::string name, const View& view);

}  // namespace tolera
