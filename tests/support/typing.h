// The promotion tables of the aclnn interface, written out, and the type rules that the references take from them.
#pragma once

#include <optional>
#include <vector>

#include "support/values.h"

namespace tolera::test {

// None where the pair is refused.
std::optional<DType> common_dtype(DType a, DType b);
std::optional<DType> common_dtype_with_scalar(DType tensor, DType scalar);
bool may_cast(DType result, DType out);

// The dtypes of one call.
struct Signature {
  struct Input {
    DType dtype;
    bool is_scalar = false;
  };
  std::vector<Input> inputs;
  std::optional<DType> chosen;
  DType out = DType::kBool;
};

struct Typing {
  DType result;
  // What the inputs are cast to before the reference sees them; none leaves them as stored.
  std::optional<DType> tensors;
  std::optional<DType> scalars = tensors;
};

// None where the call is refused.
using TypeRule = std::optional<Typing> (*)(const Signature&);

namespace typing {

std::optional<Typing> unchanged(const Signature& call);
std::optional<Typing> stored_to_bool(const Signature& call);
std::optional<Typing> floating(const Signature& call);
std::optional<Typing> promoted(const Signature& call);
std::optional<Typing> promoted_to_bool(const Signature& call);
std::optional<Typing> arithmetic(const Signature& call);

}  // namespace typing
}  // namespace tolera::test
