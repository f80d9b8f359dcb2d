// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ADDCDIV_H_
#define TOLERA_ACLNNOP_ACLNN_ADDCDIV_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Programs include this header, but tolera offers none of its functions.

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ADDCDIV_H_
