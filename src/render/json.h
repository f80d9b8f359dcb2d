// How numbers and lists are written, in every JSON document.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "tolera/dims.h"
#include "tolera/scalar.h"

namespace tolera::render {

using Json = nlohmann::ordered_json;

// Keys may be added under one number; none is removed or changes its meaning.
inline constexpr int kJsonSchema = 1;

// Integers are exact, non-finite numbers are "nan", "inf" and "-inf", and a complex number is {"real", "imag"}.
Json json_of(const std::optional<Number>& number);
Json json_of(const Dims& dims);

// ASCII, so that no control character survives. Invalid UTF-8 becomes U+FFFD.
std::string dump(const Json& json);

// The object `head` and then the key "tensors", one tensor a line. Only one is ever held as a tree.
template <class Tensors, class ToJson>
std::string dump_with_tensors(const Json& head, const Tensors& tensors, ToJson to_json) {
  std::string text = dump(head);
  text.pop_back();
  text += R"(,"tensors":[)";
  for (const auto& tensor : tensors) text.append(&tensor == tensors.data() ? "\n" : ",\n") += dump(to_json(tensor));
  text += "\n]}\n";
  return text;
}

}  // namespace tolera::render
