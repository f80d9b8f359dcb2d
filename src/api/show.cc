#include "api/show.h"

#include "api/open_side.h"
#include "api/summary.h"
#include "compare/pairing/names.h"
#include "core/advice.h"
#include "core/encoding.h"
#include "core/fail.h"
#include "core/layout.h"
#include "cpu/schedule.h"

namespace tolera::api {

render::Overview show(const std::filesystem::path& path, const DiffOptions& options) {
  TensorSet set = open_side(path, options);
  const NameFilter filter(options.pairing);
  std::erase_if(set.tensors, [&](const TensorSource& tensor) { return filter.leaves_out(name_of(tensor)); });
  if (set.tensors.empty()) {
    fail(ErrorKind::kValue, "{} and {} leave no tensor of '{}'", advice::name("--only"), advice::name("--skip"),
         path.native());
  }

  std::vector<int64_t> elements(set.tensors.size());
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = element_count(set.tensors[i].shape);
  render::Overview overview{std::vector<render::Overview::Tensor>(elements.size()), set.passed_over, set.is_incomplete};
  cpu::for_each_tensor(elements, [&](size_t i) {
    const TensorSource& tensor = set.tensors[i];
    const TensorSummary summary = summarize(tensor);
    overview.tensors[i] = {tensor.name, tensor.dtype, tensor.shape, summary.min, summary.max, summary.nan, summary.inf};
    if (tensor.encoding != nullptr) overview.tensors[i].encoding = tensor.encoding->name;
  });
  set.check_unchanged();
  return overview;
}

}  // namespace tolera::api
