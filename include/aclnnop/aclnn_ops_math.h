// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_OPS_MATH_H_
#define TOLERA_ACLNNOP_ACLNN_OPS_MATH_H_

#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_data_compare.h"
#include "aclnnop/aclnn_equal.h"
#include "aclnnop/aclnn_expand.h"
#include "aclnnop/aclnn_isclose.h"
#include "aclnnop/aclnn_sqrt.h"

#endif  // TOLERA_ACLNNOP_ACLNN_OPS_MATH_H_
