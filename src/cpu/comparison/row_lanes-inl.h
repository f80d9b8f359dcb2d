// Short names for loops over rows of doubles. Included once per target.

namespace tolera::HWY_NAMESPACE::rows {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, cpu::kRowGranule>;
using V = hn::Vec<Tag>;
inline constexpr int kLanes = hn::MaxLanes(Tag());

// clang-format off
HWY_INLINE V splat(double value) { return hn::Set(Tag(), value); }
HWY_INLINE V load(const double* array, int64_t index) { return hn::LoadU(Tag(), array + index); }
HWY_INLINE void store(V value, double* array, int64_t index) { hn::StoreU(value, Tag(), array + index); }
HWY_INLINE void add_to(V value, double* array, int64_t index) { store(load(array, index) + value, array, index); }
HWY_INLINE double total(V lanes) { return hn::GetLane(hn::SumOfLanes(Tag(), lanes)); }
HWY_INLINE double largest(V lanes) { return hn::GetLane(hn::MaxOfLanes(Tag(), lanes)); }
HWY_INLINE auto is_finite(V value) { return hn::Abs(value) < splat(INFINITY); }
template <class M> HWY_INLINE V one_if(M mask) { return hn::IfThenElseZero(mask, splat(1)); }
// clang-format on

// The lanes from `index` on that lie in the row and that its mask keeps.
HWY_INLINE auto kept_lanes(const cpu::RowValues& row, int64_t index) {
  const auto inside = hn::FirstN(Tag(), std::min<int64_t>(row.size - index, kLanes));
  return row.kept == nullptr ? inside : hn::AndNot(load(row.kept, index) == splat(0), inside);
}

}  // namespace tolera::HWY_NAMESPACE::rows
