#pragma once

#include "plan/backend.h"

namespace tolera::cpu {

// Its engines are "vector" and "scalar".
const plan::Backend& backend();

}  // namespace tolera::cpu
