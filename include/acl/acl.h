// The runtime, and operators called by name.
#ifndef TOLERA_ACL_ACL_H_
#define TOLERA_ACL_ACL_H_

#include "acl/acl_mdl.h"
#include "acl/acl_op.h"
#include "acl/acl_rt.h"

#endif  // TOLERA_ACL_ACL_H_
