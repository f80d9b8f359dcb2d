// Cuts a tensor into boxes, so that it can be worked through with bounded memory whatever its strides.
#pragma once

#include <cstdint>
#include <span>

#include "tolera/view.h"

namespace tolera {

struct Box {
  Dims origin;
  Dims extent;
};

View subview(const View& view, const Box& box);

// The extent of a tile of at most `budget` elements that gives each of several tensors long runs of neighbouring
// elements: whole rows when their axes have one order, a square when one is transposed.
Dims choose_tile(const Dims& shape, std::span<const Dims> strides, int64_t budget);

// A box of whole tiles, with the longest rows that about `budget` elements allow.
Dims box_of_tiles(const Dims& shape, Dims tile, int64_t budget);

// The tiles that cover a shape, numbered in row-major order. Those at the far edges may be smaller.
class Tiling {
 public:
  Tiling(Dims shape, Dims tile);

  int64_t count() const { return count_; }
  const Dims& tile() const { return tile_; }
  Box at(int64_t number) const;
  // Turns a tile into the next one, without the divisions of at().
  void advance(Box& box) const;

 private:
  Dims shape_;
  Dims tile_;
  Dims counts_;
  int64_t count_;
};

}  // namespace tolera
