#include <algorithm>
#include <random>

#include "compare/diagnosis/axis_signatures.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/move_trial.h"
#include "compare/views/adapted_readers.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// Varied data needs a few probes for each pair of axes. A search that needs more than this turns to the signatures.
constexpr int kProbesWithoutSignatures = 1024;
// With them, only data that is much alike in every order gets this far.
constexpr int kProbesWithSignatures = 16384;
constexpr int kProbesPerAxis = 2;
constexpr int kProbesPerOrder = 16;

// The number of orders that keep a shape.
double count_orders(const Dims& shape) {
  double orders = 1;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1)
      orders *= static_cast<double>(std::count(shape.begin(), shape.begin() + axis + 1, shape[axis]));
  }
  return orders;
}

// Chooses the axis of actual for each of expected's in turn. An element whose other indices are 0 already has its place
// then, so a wrong choice is dropped with all the orders that start with it.
class PermutationSearch {
 public:
  explicit PermutationSearch(const Failure& failure)
      : failure_(failure), own_shape_(failure.actual.layout().shape), axes_(own_shape_), trial_(failure) {}

  std::optional<Cause> run() {
    if (place(0, 0) || probes_left_ > 0) return found_;
    signatures_.emplace(failure_);
    probes_left_ = kProbesWithSignatures;
    place(0, 0);
    return found_;
  }

 private:
  bool place(int position, uint64_t used) {
    if (position == axes_.size()) return holds();
    for (int axis = 0; axis < axes_.size() && probes_left_ > 0 && trial_.has_tries_left(); ++axis) {
      if ((used >> axis & 1) != 0 || own_shape_[axis] != failure_.shape()[position]) continue;
      axes_[position] = axis;
      if (may_start_so(position) && place(position + 1, used | uint64_t{1} << axis)) return true;
      if (own_shape_[axis] == 1) break;  // axes of size 1 are all alike
    }
    return false;
  }

  bool may_start_so(int position) {
    const int64_t size = failure_.shape()[position];
    if (size == 1) return true;
    if (signatures_ && !signatures_->may_match(static_cast<int>(axes_[position]), position)) return false;
    for (int i = 0; i < kProbesPerAxis; ++i) {
      Dims index = random_index(position);
      index[position] = 1 + static_cast<int64_t>(random_()) % (size - 1);
      if (!agrees_at(index, position + 1)) return false;
    }
    return true;
  }

  bool holds() {
    const bool same_shape = own_shape_ == failure_.shape();
    if (same_shape && std::is_sorted(axes_.begin(), axes_.end())) return false;
    // A mismatch must be put right both as an element of expected and as one of actual.
    std::vector<Dims> near;
    for (const Element& mismatch : failure_.report.first) {
      for (const Dims& index : {mismatch.index, permute(mismatch.index, axes_)}) {
        if (!agrees_at(index, axes_.size())) return false;
        near.push_back(index);
      }
    }
    for (int i = 0; i < kProbesPerOrder; ++i) {
      if (!agrees_at(random_index(axes_.size()), axes_.size())) return false;
    }
    const PermutedReader undone(failure_.actual, axes_);
    const Move move{undone, failure_.expected, same_shape ? &failure_.actual : nullptr};
    const auto outcome = trial_.confirm(move, near, {.rival_guesses = std::max(count_orders(own_shape_) - 1, 1.0)});
    if (!outcome) return false;
    const std::string text =
        fmt::format("the axes are in another order: transpose(actual, {}) agrees{}", axes_, outcome->proviso);
    found_ = Cause{{.kind = "permuted", .text = text, .axes = axes_}, outcome->share_left};
    return true;
  }

  // An index of expected that is 0 beyond the first few axes.
  Dims random_index(int axes) {
    Dims index = Dims::filled(axes_.size(), 0);
    for (int axis = 0; axis < axes; ++axis) index[axis] = static_cast<int64_t>(random_()) % failure_.shape()[axis];
    return index;
  }

  bool agrees_at(const Dims& index, int placed) {
    --probes_left_;
    Dims in_actual = Dims::filled(index.size(), 0);
    for (int k = 0; k < placed; ++k) in_actual[static_cast<int>(axes_[k])] = index[k];
    return trial_.probe(in_actual, index).has_value();
  }

  const Failure& failure_;
  Dims own_shape_;
  Dims axes_;
  MoveTrial trial_;
  std::mt19937 random_;
  int probes_left_ = kProbesWithoutSignatures;
  std::optional<AxisSignatures> signatures_;
  std::optional<Cause> found_;
};

}  // namespace

std::optional<Cause> find_permuted(const Failure& failure) {
  const bool has_no_other_order =
      failure.actual.layout().shape == failure.shape() && count_orders(failure.shape()) == 1;
  if (element_count(failure.shape()) == 0 || has_no_other_order) return {};
  return PermutationSearch(failure).run();
}

}  // namespace tolera::diagnosis
