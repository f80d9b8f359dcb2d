#include "compare/pairing/roles.h"

#include <algorithm>
#include <cctype>
#include <span>

#include "core/layer_names.h"
#include "core/text.h"
#include "core/words.h"

namespace tolera::pairing {
namespace {

struct RoleWords {
  std::string_view letters;
  std::string_view words;
};

// The whole name of a module.
constexpr RoleWords kModuleRoles[] = {
    {"1", "attn_norm attention_norm input_layernorm ln_1 norm1"},
    {"2", "ffn_norm post_attention_layernorm ln_2 norm2"},
    {"e", "token_embd embed_tokens tok_embeddings word_embeddings wte embed_in embed embedding"},
    {"h", "lm_head embed_out output_layer"},
    {"g", "wi_0"},
    {"u", "wi_1"},
};
// A word of it.
constexpr RoleWords kWordRoles[] = {
    {"q", "q query wq"}, {"k", "k key wk"}, {"v", "v value wv"}, {"qkv", "qkv wqkv"},    {"kv", "kv wkv"}, {"qk", "qk"},
    {"g", "gate"},       {"u", "up"},       {"gu", "w13"},       {"o", "o wo down out"}, {"oh", "output"},
};
// Llama's and Mixtral's. Elsewhere w3 is the down projection, and then has another shape than w1.
constexpr RoleWords kNumberedRoles[] = {{"g", "w1"}, {"o", "w2"}, {"u", "w3"}};
constexpr std::string_view kParameterWords = "weight bias kernel scale scales w b qweight qzeros";
constexpr std::string_view kPathSeparators = "./:";

std::string_view letters_for(std::string_view word, std::span<const RoleWords> table) {
  const auto row = std::ranges::find_if(table, [&](const RoleWords& own) { return is_among(word, own.words); });
  return row == table.end() ? "" : row->letters;
}

bool is_number(std::string_view text) { return text.find_first_not_of("0123456789") == text.npos; }

// Of the part [begin, end) of a name in lower case.
Role role_of_module(std::string_view name, size_t begin, size_t end) {
  const std::string_view module = name.substr(begin, end - begin);
  if (const std::string_view letters = letters_for(module, kModuleRoles); !letters.empty()) {
    return {std::string(letters), module.size(), name.size() - end};
  }
  // "attn_output_norm" is no projection, and "MatMul_output_0" is a node's.
  const bool has_no_output = module.find("norm") != module.npos || module.find("output_") != module.npos;
  Role role;
  size_t first = 0;
  for (size_t from = begin, to = 0; from < end; from = to + 1) {
    to = std::min(name.find_first_of("_-", from), end);
    const std::string_view letters = letters_for(name.substr(from, to - from), kWordRoles);
    if (letters.empty() || (has_no_output && letters.front() == 'o')) continue;
    if (role.letters.empty()) first = from;
    role = {role.letters.append(letters), to - first, name.size() - to};
  }
  return role;
}

}  // namespace

bool Role::is_fused() const {
  return std::ranges::any_of(kFusions, [&](std::string_view own) { return std::ranges::is_permutation(own, letters); });
}

Role role_of(const std::string& name, const std::function<const Dims*(const std::string&)>& shape_of) {
  const std::string lower = lower_case(name);
  for (size_t end = lower.size(); end > 0;) {
    const size_t begin = lower.find_last_of(kPathSeparators, end - 1) + 1;
    const std::string_view module = std::string_view(lower).substr(begin, end - begin);
    if (const std::string_view letters = letters_for(module, kNumberedRoles); !letters.empty()) {
      const Role role{std::string(letters), module.size(), name.size() - end};
      const Dims* const gate = shape_of(role.replaced_in(name, "w1"));
      const Dims* const up = shape_of(role.replaced_in(name, "w3"));
      return gate != nullptr && up != nullptr && *gate == *up ? role : Role();
    }
    Role role = role_of_module(lower, begin, end);
    const bool is_parameter = is_number(module) || is_among(module.substr(0, module.find('_')), kParameterWords);
    if (!role.letters.empty() || !is_parameter || begin == 0) return role;
    end = begin - 1;
  }
  return {};
}

std::string_view word_for_role(char letter) {
  constexpr std::pair<char, std::string_view> kWords[] = {
      {'q', "query"},
      {'k', "key"},
      {'v', "value"},
      {'g', "gate"},
      {'u', "up"},
      {'o', "output or down"},
      {'1', "the first norm"},
      {'2', "the second norm"},
      {'e', "embedding"},
      {'h', "head"},
  };
  return std::ranges::find(kWords, letter, &std::pair<char, std::string_view>::first)->second;
}

bool is_inside_layer(std::string_view name) {
  return std::ranges::any_of(numerals_in(name), [](const Numeral& own) {
    const bool stands_alone = own.before.empty() || std::isalpha(static_cast<unsigned char>(own.before.back())) == 0;
    return stands_alone && own.after.find_first_of("./") == 0 && own.after.find(':') == own.after.npos;
  });
}

bool is_generated(std::string_view name) {
  return name.find("::") != name.npos || (!name.empty() && is_number(name.substr(name.rfind('_') + 1)));
}

}  // namespace tolera::pairing
