// The contents of one file or folder, for `tolera show`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "render/terminal.h"
#include "tolera/dims.h"
#include "tolera/dtype.h"
#include "tolera/scalar.h"

namespace tolera::render {

struct Overview {
  struct Tensor {
    std::string name;
    DType dtype = DType::kF32;
    Dims shape;
    std::optional<Number> min;  // of the finite values
    std::optional<Number> max;
    int64_t nan = 0;
    int64_t inf = 0;
    std::optional<std::string> encoding{};
    std::string fault{};  // of the parts of a quantised weight
  };
  std::vector<Tensor> tensors;
  std::vector<std::string> passed_over;
  bool is_incomplete = false;  // it is a recording whose run did not finish
};

std::string overview_text(const Overview& overview, Painter paint);
std::string overview_json(const Overview& overview);

}  // namespace tolera::render
