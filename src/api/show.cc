#include "api/show.h"

#include <algorithm>

#include "api/open_side.h"
#include "api/summary.h"
#include "compare/derive/quantised/decode_sets.h"
#include "compare/pairing/names.h"
#include "core/advice.h"
#include "core/encoding.h"
#include "core/fail.h"
#include "core/layout.h"
#include "cpu/schedule.h"

namespace tolera::api {

render::Overview show(const std::filesystem::path& path, const DiffOptions& options) {
  TensorSet stored = open_side(path, options);
  const NameFilter filter(options.pairing);
  const auto is_left_out = [&](const TensorSource& tensor) { return filter.leaves_out(name_of(tensor)); };
  std::optional<TensorSet> decoded = decode_weights(stored);
  // Globs that match no decoded tensor may be meant for the stored parts.
  TensorSet set =
      decoded && !std::ranges::all_of(decoded->tensors, is_left_out) ? std::move(*decoded) : std::move(stored);
  std::erase_if(set.tensors, is_left_out);
  if (set.tensors.empty()) {
    fail(ErrorKind::kValue, "{} and {} leave no tensor of '{}'", advice::name("--only"), advice::name("--skip"),
         path.native());
  }

  std::vector<int64_t> elements(set.tensors.size());
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = element_count(set.tensors[i].shape);
  render::Overview overview{std::vector<render::Overview::Tensor>(elements.size()), set.passed_over, set.is_incomplete};
  cpu::for_each_tensor(elements, [&](size_t i) {
    const TensorSource& tensor = set.tensors[i];
    const TensorSummary summary = tensor.is_faulty() ? TensorSummary() : summarize(tensor);
    overview.tensors[i] = {tensor.name, tensor.dtype, tensor.shape, summary.min, summary.max, summary.nan, summary.inf};
    if (tensor.encoding != nullptr) overview.tensors[i].encoding = tensor.encoding->name;
    if (tensor.is_faulty()) {
      overview.tensors[i].fault = tensor.notes->fault;
    } else if (tensor.notes && tensor.notes->find_fault && summary.nan + summary.inf > 0) {
      overview.tensors[i].fault = tensor.notes->find_fault();
    }
  });
  set.check_unchanged();
  return overview;
}

}  // namespace tolera::api
