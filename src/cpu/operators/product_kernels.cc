// Products of floats. A sum's order depends on the step's shape and layout and on the target, and never on the tile.
#include "cpu/kernel_lists.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/operators/product_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
#include "cpu/operators/in_place_products-inl.h"

namespace tolera::HWY_NAMESPACE {

template <class T>
struct DenseProduct {
  using V = ln::Vec<T>;
  static constexpr int kLanes = ln::kLanes<T>;
  // A band's sums, a row of the panel and one factor fill the 16 registers of AVX2. The other targets have 32.
  static constexpr int kVectors = 2;
  static constexpr int kBandRows = kLanes == 1 ? 2 : HWY_TARGET == HWY_AVX2 ? 6 : 12;
  static constexpr int kWidth = kVectors * kLanes;
  // A panel of b stays in the first-level cache while every band passes over it.
  static constexpr int64_t kPanelDepth = 16384 / (kWidth * sizeof(T));

  template <int kRows>
  static HWY_INLINE void add_band(const void* a, int64_t a_stride, const T* panel, int64_t depth, void* sums,
                                  int64_t columns, int64_t width) {
    V band[kRows][kVectors];
    TOLERA_UNROLLED
    for (int i = 0; i < kRows * kVectors; ++i) band[i / kVectors][i % kVectors] = ln::Splat<V>(0);
    for (int64_t k = 0; k < depth; ++k) {
      const V right[] = {ln::Load<T, T>(panel, k * kWidth), ln::Load<T, T>(panel, k * kWidth + kLanes)};
      TOLERA_UNROLLED
      for (int row = 0; row < kRows; ++row) {
        const V left = ln::Splat<V>(load_element<T>(a, row * a_stride + k));
        band[row][0] = ln::MulAdd(left, right[0], band[row][0]);
        band[row][1] = ln::MulAdd(left, right[1], band[row][1]);
      }
    }
    alignas(64) T results[kRows * kWidth];
    TOLERA_UNROLLED
    for (int i = 0; i < kRows * kVectors; ++i) ln::Store<T>(band[i / kVectors][i % kVectors], results, i * kLanes);
    for (int row = 0; row < kRows; ++row) add_row<T>(results + row * kWidth, element_at<T>(sums, row * columns), width);
  }

  static void add_panel(const void* a, int64_t a_stride, const T* panel, int64_t depth, void* sums, int64_t rows,
                        int64_t columns, int64_t width) {
    int64_t top = 0;
    for (; top + kBandRows <= rows; top += kBandRows) {
      add_band<kBandRows>(element_at<T>(a, top * a_stride), a_stride, panel, depth, element_at<T>(sums, top * columns),
                          columns, width);
    }
    for (; top + 2 <= rows; top += 2)
      add_band<2>(element_at<T>(a, top * a_stride), a_stride, panel, depth, element_at<T>(sums, top * columns), columns,
                  width);
    if (top < rows)
      add_band<1>(element_at<T>(a, top * a_stride), a_stride, panel, depth, element_at<T>(sums, top * columns), columns,
                  width);
  }

  static void add(const void* a, const void* b, void* sums, int64_t rows, int64_t depth, int64_t columns) {
    alignas(64) T panel[kPanelDepth * kWidth];
    for (int64_t start = 0; start < depth; start += kPanelDepth) {
      const int64_t part = std::min(kPanelDepth, depth - start);
      for (int64_t left = 0; left < columns; left += kWidth) {
        const int64_t width = std::min<int64_t>(kWidth, columns - left);
        if (width < kWidth) std::fill_n(panel, part * kWidth, T{0});
        for (int64_t k = 0; k < part; ++k) {
          const void* const from = element_at<T>(b, (start + k) * columns + left);
          if (width == kWidth) {
            std::memcpy(panel + k * kWidth, from, kWidth * sizeof(T));
          } else {
            std::memcpy(panel + k * kWidth, from, width * sizeof(T));
          }
        }
        add_panel(element_at<T>(a, start), depth, panel, part, element_at<T>(sums, left), rows, columns, width);
      }
    }
  }
};

template <class T, class Stored>
constexpr cpu::InPlaceLoops kFloatLoops{kDTypeOf<Stored>, add_dots<T, FloatColumns<T, Stored>>,
                                        add_multiples<T, Stored>};

template <class T, class... Stored>
cpu::Kernel float_kernel() {
  static constexpr cpu::InPlaceLoops kLoops[] = {kFloatLoops<T, Stored>...};
  return {.op = "matmul",
          .inputs = {kDTypeOf<T>, kDTypeOf<T>},
          .output = kDTypeOf<T>,
          .engine = "vector",
          .product = DenseProduct<T>::add,
          .in_place = kLoops};
}

template <class Stored>
cpu::Kernel scaled_kernel() {
  static constexpr cpu::InPlaceLoops kLoops[] = {{kDTypeOf<Stored>, add_dots<float, ScaledColumns<Stored>>}};
  return {.op = "weight_quant_matmul",
          .inputs = {DType::kF32, kDTypeOf<Stored>, DType::kF32},
          .output = DType::kF32,
          .engine = "vector",
          .in_place = kLoops};
}

std::vector<cpu::Kernel> list_product_kernels() {
  return {float_kernel<float, float, F16, BF16>(), float_kernel<double, double>(), scaled_kernel<int8_t>(),
          scaled_kernel<uint8_t>()};
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::vector<tolera::cpu::Kernel> tolera::cpu::product_kernels() { return TOLERA_FOR_TARGET(list_product_kernels)(); }
#endif
