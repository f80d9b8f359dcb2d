// Short names for loops over rows of doubles or floats. Included once per target.

namespace tolera::HWY_NAMESPACE::rows {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, 16>;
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
template <class T = double, class M> HWY_INLINE Vec<T> one_if(M mask) { return hn::IfThenElseZero(mask, splat<T>(1)); }
// clang-format on

}  // namespace tolera::HWY_NAMESPACE::rows
