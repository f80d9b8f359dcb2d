#pragma once

#include <optional>
#include <string_view>

#include "acl/acl_base.h"
#include "tolera/dtype.h"

namespace tolera::acl {

std::optional<DType> find_dtype(aclDataType type);

// Each throws for what tolera does not compute with; `name` is the argument's.
DType to_dtype(aclDataType type, std::string_view name);
void require_plain_format(aclFormat format, std::string_view name);

aclDataType to_acl(DType dtype);

}  // namespace tolera::acl
