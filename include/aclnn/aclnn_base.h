// What every aclnn operator header needs.
#ifndef TOLERA_ACLNN_ACLNN_BASE_H_
#define TOLERA_ACLNN_ACLNN_BASE_H_

#include "aclnn/acl_meta.h"

TOLERA_C_BEGIN

#define ACLNN_API ACL_FUNC_VISIBILITY

// Optional; they may be mixed with aclInit and aclFinalize.
aclnnStatus aclnnInit(const char* configPath);
aclnnStatus aclnnFinalize(void);

TOLERA_C_END

#endif  // TOLERA_ACLNN_ACLNN_BASE_H_
