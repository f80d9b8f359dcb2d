// Short names for loops over rows of doubles or floats. Included once per target.

namespace tolera::HWY_NAMESPACE::rows {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, cpu::kRowGranule>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class T>
inline constexpr int kLanes = hn::MaxLanes(Tag<T>());

// clang-format off
template <class T = double> HWY_INLINE Vec<T> splat(double value) { return hn::Set(Tag<T>(), static_cast<T>(value)); }
template <class T> HWY_INLINE Vec<T> load(const T* array, int64_t index) { return hn::LoadU(Tag<T>(), array + index); }
template <class T> HWY_INLINE void add_to(Vec<T> value, T* array, int64_t index) { hn::StoreU(load(array, index) + value, Tag<T>(), array + index); }
template <class V> HWY_INLINE double total(V lanes) { return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), lanes)); }
template <class V> HWY_INLINE double largest(V lanes) { return hn::GetLane(hn::MaxOfLanes(hn::DFromV<V>(), lanes)); }
template <class V> HWY_INLINE auto is_finite(V value) { return hn::Abs(value) < splat<hn::TFromV<V>>(INFINITY); }
template <class T = double, class M> HWY_INLINE Vec<T> one_if(M mask) { return hn::IfThenElseZero(mask, splat<T>(1)); }
// clang-format on

// Fetches kRowGranule elements of each side into the second-level cache, and moves on.
HWY_INLINE void fetch_granule(std::array<cpu::Lookahead, 3>& sides) {
#pragma GCC unroll 3
  for (cpu::Lookahead& side : sides) {
    __builtin_prefetch(reinterpret_cast<const void*>(side.address), 0, 2);
    if (side.element_size > 4) __builtin_prefetch(reinterpret_cast<const void*>(side.address + 64), 0, 2);
    side.address += cpu::kRowGranule * side.element_size;
  }
}

// The lanes from `index` on that lie in the row and that its mask keeps.
template <class T>
HWY_INLINE auto kept_lanes(const cpu::RowOf<T>& row, int64_t index) {
  const auto inside = hn::FirstN(Tag<T>(), std::min<int64_t>(row.size - index, kLanes<T>));
  return row.kept == nullptr ? inside : hn::AndNot(load(row.kept, index) == splat<T>(0), inside);
}

}  // namespace tolera::HWY_NAMESPACE::rows
