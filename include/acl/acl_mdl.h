// tolera runs no models. This header is here for programs that include it without using it.
#ifndef TOLERA_ACL_ACL_MDL_H_
#define TOLERA_ACL_ACL_MDL_H_

#include "acl/acl_rt.h"

#endif  // TOLERA_ACL_ACL_MDL_H_
