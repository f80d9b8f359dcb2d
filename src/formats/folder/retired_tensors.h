// Tensors that older versions of transformers saved, and that today's neither load nor save.
#pragma once

#include "core/tensor_set.h"

namespace tolera::formats {

// In the folder of such a model they are extras, so that it agrees with itself when it is saved again.
void mark_retired_tensors(TensorSet& folder);

}  // namespace tolera::formats
