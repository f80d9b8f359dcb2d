#include "cpu/strided_copy.h"

#include <array>
#include <cstring>
#include <utility>

#include "core/elements.h"

namespace tolera::cpu {
namespace {

// Strides here are in bytes.
struct Axis {
  int64_t size = 1;
  int64_t from = 0;
  int64_t to = 0;
};

// Sixteen bytes, which every supported processor can shuffle without a choice of target.
template <class T>
struct Packet {
  typedef T Lanes __attribute__((vector_size(16)));  // an alias declaration would drop the attribute
  static constexpr int kSide = 16 / sizeof(T);

  template <int kHalf, size_t... kLane>
  static Lanes interleave(Lanes a, Lanes b, std::index_sequence<kLane...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (kHalf * kSide / 2 + kLane / 2 + kLane % 2 * kSide)...);
  }

  // Each round of interleaving moves one bit of the row number into the column number.
  __attribute__((always_inline)) static void transpose(const char* from, int64_t from_stride, char* to,
                                                       int64_t to_stride, int64_t count = kSide) {
    Lanes rows[kSide];
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) std::memcpy(&rows[i], from + i * from_stride, 16);
#pragma GCC unroll 4
    for (int round = 1; round < kSide; round *= 2) {
      Lanes mixed[kSide];
#pragma GCC unroll 8
      for (int i = 0; i < kSide / 2; ++i) {
        mixed[2 * i] = interleave<0>(rows[i], rows[i + kSide / 2], std::make_index_sequence<kSide>());
        mixed[2 * i + 1] = interleave<1>(rows[i], rows[i + kSide / 2], std::make_index_sequence<kSide>());
      }
#pragma GCC unroll 16
      for (int i = 0; i < kSide; ++i) rows[i] = mixed[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) {
      if (i < count) std::memcpy(to + i * to_stride, &rows[i], 16);
    }
  }
};

// Short runs end before the processor notices them, so later ones, of `runs_in_all`, are fetched meanwhile.
void copy_runs(const Axis runs, int64_t bytes, const char* from, char* to, int64_t runs_in_all) {
  constexpr int64_t kBytesAhead = 8192;
  constexpr int64_t kMostBytesWithoutCall = 128;
  const int64_t ahead = std::min<int64_t>(kBytesAhead / bytes + 1, 16);
  if (bytes % 64 == 0 && bytes <= kMostBytesWithoutCall) {
    for (int64_t run = 0; run < runs.size; ++run, from += runs.from, to += runs.to) {
      for (int64_t at = 0; at < bytes; at += 64) std::memcpy(to + at, from + at, 64);
    }
    return;
  }
  for (int64_t run = 0; run < runs.size; ++run) {
    if (run + ahead < runs_in_all) {
      for (int64_t at = 0; at < std::min(bytes, kBytesAhead); at += 64)
        __builtin_prefetch(from + (run + ahead) * runs.from + at, 0, 2);
    }
    std::memcpy(to + run * runs.to, from + run * runs.from, bytes);
  }
}

template <class T>
void copy_one_by_one(const Axis& rows, const Axis& columns, const char* from, char* to) {
  const Axis inner = columns;
  for (int64_t row = 0; row < rows.size; ++row) {
    const char* const source = from + row * rows.from;
    char* const target = to + row * rows.to;
#pragma GCC unroll 4
    for (int64_t i = 0; i < inner.size; ++i)
      store_element(load_element<T>(source + i * inner.from), target + i * inner.to);
  }
}

// The source is contiguous down the rows and the target along the columns.
template <class T>
void copy_transposed(Axis rows, Axis columns, const char* from, char* to) {
  constexpr int kSide = Packet<T>::kSide;
  // A band of columns fills whole cache lines of the target. It is first copied, run by run, to a buffer: in place its
  // runs often lie a power of two apart, and would push each other out of the cache.
  constexpr int kBand = 64 / sizeof(T);
  constexpr int kLongestRun = 256;
  constexpr int kRunSpacing = kLongestRun * sizeof(T) + 64;
  alignas(64) char runs[kBand * kRunSpacing];
  const int64_t whole_rows = rows.size / kSide * kSide;
  const int64_t whole_columns = columns.size / kSide * kSide;
  for (int64_t top = 0; top < whole_rows; top += kLongestRun) {
    const int64_t height = std::min<int64_t>(kLongestRun, whole_rows - top);
    for (int64_t band = 0; band < whole_columns; band += kBand) {
      const int64_t width = std::min<int64_t>(kBand, whole_columns - band);
      copy_runs({width, columns.from, kRunSpacing}, height * sizeof(T), from + top * sizeof(T) + band * columns.from,
                runs, columns.size - band);
      for (int64_t row = 0; row < height; row += kSide) {
        for (int64_t column = 0; column < width; column += kSide) {
          Packet<T>::transpose(runs + column * kRunSpacing + row * sizeof(T), kRunSpacing,
                               to + (top + row) * rows.to + (band + column) * sizeof(T), rows.to);
        }
      }
    }
  }
  copy_one_by_one<T>({rows.size - whole_rows, rows.from, rows.to}, columns, from + whole_rows * rows.from,
                     to + whole_rows * rows.to);
  copy_one_by_one<T>({whole_rows, rows.from, rows.to}, {columns.size - whole_columns, columns.from, columns.to},
                     from + whole_columns * columns.from, to + whole_columns * columns.to);
}

// The source is dense, with short columns. A packet reads on into the next ones, so the last columns go one by one.
template <class T>
void copy_interleaved(Axis rows, Axis columns, const char* from, char* to) {
  constexpr int kSide = Packet<T>::kSide;
  int64_t column = 0;
  for (; column + 2 * kSide <= columns.size; column += kSide) {
    for (int64_t row = 0; row < rows.size; row += kSide) {
      Packet<T>::transpose(from + column * columns.from + row * sizeof(T), columns.from,
                           to + row * rows.to + column * sizeof(T), rows.to, rows.size - row);
    }
  }
  copy_one_by_one<T>(rows, {columns.size - column, columns.from, columns.to}, from + column * columns.from,
                     to + column * columns.to);
}

template <class T>
void copy_plane(const Axis& rows, const Axis& columns, const char* from, char* to) {
  constexpr int64_t kSize = sizeof(T);
  const int64_t row_bytes = columns.size * kSize;
  if (columns.to == kSize && columns.from == kSize && row_bytes >= 32)
    return copy_runs(rows, row_bytes, from, to, rows.size);
  if constexpr (kSize < 16) {
    if (columns.to == kSize && columns.from == 0 && row_bytes >= 16) {
      for (int64_t row = 0; row < rows.size; ++row) {
        const auto packet = typename Packet<T>::Lanes{} + load_element<T>(from + row * rows.from);
        for (int64_t at = 0; at < row_bytes; at += 16)
          std::memcpy(to + row * rows.to + std::min(at, row_bytes - 16), &packet, 16);
      }
      return;
    }
    if (columns.to == kSize && rows.from == kSize) {
      const bool is_interleaved = rows.size < 16 && columns.from == rows.size * kSize;
      return (is_interleaved ? copy_interleaved<T> : copy_transposed<T>)(rows, columns, from, to);
    }
  }
  // The longer axis goes inside when the other is tiny.
  columns.size<8 && rows.size> columns.size ? copy_one_by_one<T>(columns, rows, from, to)
                                            : copy_one_by_one<T>(rows, columns, from, to);
}

template <class T>
void copy_axes(const Axis* axes, int count, const char* from, char* to) {
  if (count == 2) return copy_plane<T>(axes[0], axes[1], from, to);
  for (int64_t i = 0; i < axes->size; ++i) copy_axes<T>(axes + 1, count - 1, from + i * axes->from, to + i * axes->to);
}

}  // namespace

void copy_strided(const Dims& extent, int element_size, const void* from, const Dims& from_strides, void* to,
                  const Dims& to_strides) {
  // Two axes of size 1 in front make sure that there is a plane.
  thread_local std::vector<Axis> axes;
  axes.assign(2, {});
  for (int k = 0; k < extent.size(); ++k) {
    if (extent[k] == 1) continue;
    const Axis axis{extent[k], from_strides[k] * element_size, to_strides[k] * element_size};
    if (axes.back().from == axis.size * axis.from && axes.back().to == axis.size * axis.to) {
      axes.back() = {axes.back().size * axis.size, axis.from, axis.to};
    } else {
      axes.push_back(axis);
    }
  }
  // The plane is made of the target's contiguous axis, last, and the source's.
  for (Axis& axis : axes) {
    if (axis.to == element_size) std::swap(axis, axes.back());
  }
  for (Axis& axis : axes) {
    if (axis.from == element_size && &axis != &axes.back()) std::swap(axis, axes.end()[-2]);
  }
  const auto copy = element_size == 1   ? copy_axes<uint8_t>
                    : element_size == 2 ? copy_axes<uint16_t>
                    : element_size == 4 ? copy_axes<uint32_t>
                    : element_size == 8 ? copy_axes<uint64_t>
                                        : copy_axes<C128>;
  copy(axes.data(), static_cast<int>(axes.size()), static_cast<const char*>(from), static_cast<char*>(to));
}

}  // namespace tolera::cpu
