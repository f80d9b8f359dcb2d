// The whole C++ API.
#pragma once

#include "tolera/compare.h"
#include "tolera/error.h"
#include "tolera/extend.h"
#include "tolera/ops.gen.h"
#include "tolera/plan.h"
#include "tolera/render.h"
