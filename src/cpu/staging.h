// Strides, broadcasting and casts: tiles go to and from kernels through small buffers, or directly when they can.
#pragma once

#include "core/dtypes.h"
#include "core/scratch.h"
#include "core/tiling.h"
#include "cpu/kernels.h"
#include "tolera/view.h"

namespace tolera::cpu {

// The casts from one dtype to another by way of a third, at which values are rounded.
class Conversion {
 public:
  Conversion(DType from, DType by_way_of, DType to);

  bool is_needed() const { return !casts_.empty(); }
  void run(const void* from, void* to, int64_t count);

 private:
  FixedList<const Kernel*, 2> casts_;
  Scratch halfway_;
};

class InputStage {
 public:
  // With `first_position` the tensor has no data: each element is an i64, that number plus the element's offset.
  InputStage(const View& tensor, DType compute, DType kernel_dtype, std::optional<int64_t> first_position = {});

  // The box as a dense array of the kernel's dtype, valid until the next call.
  const void* fetch(const Box& box);

 private:
  const void* fetch_positions(const Box& box);
  const void* converted(const void* stored, int64_t count);

  View tensor_;
  std::optional<int64_t> first_position_;
  DType kernel_dtype_;
  Conversion conversion_;
  Scratch gathered_;
  Scratch converted_;
  // A broadcast tensor gives the same tile again and again.
  const void* last_source_ = nullptr;
  Dims last_extent_;
  const void* last_result_ = nullptr;
};

class OutputStage {
 public:
  OutputStage(const MutableView& tensor, DType result, DType kernel_dtype);

  // Where the kernel should write the box.
  void* target(const Box& box);
  // Brings results to their place in the tensor, unless that is where they are.
  void deliver(const Box& box, const void* results);

 private:
  void* address_of(const Box& box) const;

  MutableView tensor_;
  DType kernel_dtype_;
  Conversion conversion_;
  Scratch written_;
  Scratch converted_;
};

// The tile with which to work through tensors of one shape. `converts` says that some tensor needs a cast.
Dims tile_for(const Dims& shape, std::span<const Dims> strides, bool converts);

}  // namespace tolera::cpu
