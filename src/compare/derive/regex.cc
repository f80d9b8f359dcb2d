#include "compare/derive/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <cctype>

#include "core/fail.h"

namespace tolera {
namespace {

constexpr uint32_t kMatchLimit = 10'000'000;  // about a tenth of a second
constexpr uint32_t kMostHeapKiB = 64 << 10;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <class T>
Owned<T> own(T* object, void (*release)(T*)) {
  if (object == nullptr) throw std::bad_alloc();
  return {object, release};
}

Owned<pcre2_match_context> limited_context() {
  auto context = own(pcre2_match_context_create(nullptr), pcre2_match_context_free);
  pcre2_set_match_limit(context.get(), kMatchLimit);
  pcre2_set_heap_limit(context.get(), kMostHeapKiB);
  return context;
}

PCRE2_SPTR units_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

std::string message_of(int error) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

Owned<pcre2_code> compile(std::string_view pattern) {
  constexpr uint32_t kAsEcmaScript =
      PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF | PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_UTF;
  const auto context = own(pcre2_compile_context_create(nullptr), pcre2_compile_context_free);
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANYCRLF);
  pcre2_set_compile_extra_options(context.get(), PCRE2_EXTRA_BAD_ESCAPE_IS_LITERAL);
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(units_of(pattern), pattern.size(), kAsEcmaScript, &error, &offset, context.get());
  if (code == nullptr) fail(ErrorKind::kValue, "{}", message_of(error));
  return own(code, pcre2_code_free);
}

// Spells \1 and $& as PCRE2 does.
std::string pcre2_replacement(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view two = text.substr(i, 2);
    if (two == "$$" || two == "$&") {
      result += two == "$$" ? "$$" : "${0}";
      ++i;
    } else {
      const bool starts_group = two.size() == 2 && two[0] == '\\' && std::isdigit(static_cast<unsigned char>(two[1]));
      result += starts_group ? '$' : text[i];
    }
  }
  return result;
}

}  // namespace

struct Substitution::Compiled {
  Owned<pcre2_code> code;
  std::string replacement;
  Owned<pcre2_match_context> limits = limited_context();
};

Substitution::Substitution(std::string_view pattern, std::string_view replacement)
    : compiled_(std::make_shared<Compiled>(Compiled{compile(pattern), pcre2_replacement(replacement)})) {}

std::optional<std::string> Substitution::apply(std::string_view text) const {
  constexpr uint32_t kOptions =
      PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH;
  const std::string& replacement = compiled_->replacement;
  std::string result;
  PCRE2_SIZE size = text.size() + replacement.size() + 1;
  const auto substitute = [&] {
    result.resize(size);
    return pcre2_substitute(compiled_->code.get(), units_of(text), text.size(), 0, kOptions, nullptr,
                            compiled_->limits.get(), units_of(replacement), replacement.size(),
                            reinterpret_cast<PCRE2_UCHAR*>(result.data()), &size);
  };
  int matches = substitute();
  if (matches == PCRE2_ERROR_NOMEMORY) matches = substitute();  // `size` is now what the result needs
  if (matches == PCRE2_ERROR_MATCHLIMIT) {
    fail(ErrorKind::kValue, "it takes more than the limit of {} steps; avoid a repeat inside a repeat, as in (a+)+",
         kMatchLimit);
  }
  if (matches == PCRE2_ERROR_NOSUBSTRING || matches == PCRE2_ERROR_BADREPLACEMENT) {
    fail(ErrorKind::kValue, "its text refers to a group that does not exist; write $$ for a dollar");
  }
  if (matches < 0) fail(ErrorKind::kValue, "{}", message_of(matches));
  if (matches == 0) return std::nullopt;
  result.resize(size);
  return result;
}

}  // namespace tolera
