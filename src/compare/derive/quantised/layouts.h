// The table of the ways in which quantisers store a weight. A new layout is a row and a function that describes it.
#pragma once

#include <span>
#include <string_view>

#include "compare/derive/quantised/parts.h"

namespace tolera::quantised {

// The names of a weight's parts share a stem, and differ in their endings.
struct StoredLayout {
  std::string_view name;
  // The methods that a config may name for it, separated by spaces. Empty if no config bears on it.
  std::string_view methods;

  std::string_view codes;  // the ending of the codes
  DTypeSet dtypes;
  std::string_view plain;  // the ending of the decoded weight
  std::string_view parts;  // the endings of all other parts, separated by spaces; the scale comes first

  // It checks the parts, and may read small ones. It is called once to list the weight, and again to open it.
  Weight (*describe)(const Parts& parts);
  // Tells it from a later row that has the same names.
  bool (*applies)(const Parts& parts) = nullptr;

  enum class Evidence {
    kCodesAlone,  // no other tensor has a name like the codes'
    kAnyPart,     // it takes the codes and one more part
    // The same, and the names are so ordinary that it also takes a config, or a stem that is named like a weight.
    kAnyPartOfWeight,
  };
  Evidence evidence = Evidence::kAnyPart;
  // Without a quantisation config, transformers takes the codes for the weights.
  bool needs_config = true;
};

std::span<const StoredLayout> stored_layouts();

// What a tensor is that belongs to a quantised checkpoint but to none of its weights. Empty for any other.
std::string_view kind_of_bystander(std::string_view name);

// The functions of the rows.
Weight describe_packed_integers(const Parts& parts);
Weight describe_packed_fp4(const Parts& parts);
Weight describe_modelopt_fp4(const Parts& parts);
Weight describe_fp4_experts(const Parts& parts);
Weight describe_gpt_oss(const Parts& parts);
Weight describe_bytes(const Parts& parts);
Weight describe_torchao(const Parts& parts);
Weight describe_gptq(const Parts& parts);
Weight describe_awq(const Parts& parts);
bool is_awq(const Parts& parts);
Weight describe_mlx(const Parts& parts);
Weight describe_bitsandbytes_4bit(const Parts& parts);
Weight describe_bitsandbytes_int8(const Parts& parts);

}  // namespace tolera::quantised
