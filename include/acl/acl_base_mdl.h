// Newer toolkits split acl_base.h in two; here both halves lead to the whole.
#ifndef TOLERA_ACL_ACL_BASE_MDL_H_
#define TOLERA_ACL_ACL_BASE_MDL_H_

#include "acl/acl_base.h"

#endif  // TOLERA_ACL_ACL_BASE_MDL_H_
