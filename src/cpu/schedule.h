#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace tolera::cpu {

// Calls `work(i)` for tensors that have `elements[i]` elements. Small ones run side by side, at most 64 at once; large
// ones run in turn, since they use every thread themselves. Of several errors, that of the lowest `i` is thrown.
void for_each_tensor(std::span<const int64_t> elements, const std::function<void(size_t)>& work);

}  // namespace tolera::cpu
