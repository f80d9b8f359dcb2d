// Works through two tensors of one shape, box by box and on all threads, with memory that does not grow with them.
#pragma once

#include <functional>

#include "core/tensor_source.h"

namespace tolera {

// Called from any thread with the number of elements newly done. It may throw to cancel.
using Progress = std::function<void(int64_t elements)>;

// Tensors of one shape.
struct PairReaders {
  const TensorReader& actual;
  const TensorReader& expected;
  const TensorReader* reference = nullptr;  // a baseline or a probe
  const TensorReader* mask = nullptr;
  Progress progress;

  const Dims& shape() const { return expected.layout().shape; }
};

class Scan {
 public:
  // With a `tile`, boxes are made of whole tiles of that extent.
  Scan(const TensorReader& actual, const TensorReader& expected, const std::optional<Dims>& tile = {});

  // Chunks are runs of boxes that depend on the layouts alone, so results merged by chunk do not depend on threads.
  int64_t chunk_count() const { return chunk_count_; }

  // One thread's share of the scan.
  class Cursor {
   public:
    // Moves to the next box of the current chunk and reads it; false at the chunk's end.
    bool next_box();
    // False when the share is done.
    bool next_chunk();

    int64_t chunk() const { return chunk_; }
    const Box& box() const { return box_; }
    const View& actual() const { return actual_; }
    const View& expected() const { return expected_; }

   private:
    friend class Scan;
    Cursor(const Scan& scan, int64_t first_chunk, int64_t end_chunk, const Progress& progress)
        : scan_(scan), progress_(progress), chunk_(first_chunk - 1), end_chunk_(end_chunk) {}

    const Scan& scan_;
    const Progress& progress_;
    int64_t chunk_;
    int64_t end_chunk_;
    int64_t next_box_ = 0;
    Box box_;
    View actual_;
    View expected_;
    Scratch actual_scratch_;
    Scratch expected_scratch_;
  };

  void share(const std::function<void(Cursor&)>& work, const Progress& progress) const;

 private:
  int64_t first_box_of(int64_t chunk) const;

  const TensorReader& actual_;
  const TensorReader& expected_;
  Tiling boxes_;
  int64_t chunk_count_;
};

}  // namespace tolera
