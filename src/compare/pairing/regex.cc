#include "compare/pairing/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <span>

#include "core/fail.h"

namespace tolera {
namespace {

constexpr uint32_t kQuickSteps = 10'000;      // an ordinary rule takes a few hundred on an ordinary name
constexpr uint32_t kMatchLimit = 10'000'000;  // about a tenth of a second
constexpr uint32_t kMostHeapKiB = 64 << 10;
constexpr size_t kAutomatonInts = 1536;  // room for 256 states at once; the time grows with their square

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <class T>
Owned<T> own(T* object, void (*release)(T*)) {
  if (object == nullptr) throw std::bad_alloc();
  return {object, release};
}

Owned<pcre2_match_context> limited_to(uint32_t steps) {
  auto context = own(pcre2_match_context_create(nullptr), pcre2_match_context_free);
  pcre2_set_match_limit(context.get(), steps);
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

struct Match {
  std::string_view text;
  size_t searched_from;
  std::span<const PCRE2_SIZE> bounds;  // the start and the end of each group

  std::string_view group(size_t number) const {
    if (2 * number >= bounds.size() || bounds[2 * number] == PCRE2_UNSET) return {};
    return text.substr(bounds[2 * number], bounds[2 * number + 1] - bounds[2 * number]);
  }
  std::string_view before() const { return text.substr(searched_from, bounds[0] - searched_from); }
  std::string_view after() const { return text.substr(bounds[1]); }
};

void append_replacement(std::string_view replacement, const Match& match, std::string& result) {
  const auto digit_at = [&](size_t i) {
    return i < replacement.size() && replacement[i] >= '0' && replacement[i] <= '9';
  };
  for (size_t i = 0; i < replacement.size(); ++i) {
    const char next = replacement[i] == '$' && i + 1 < replacement.size() ? replacement[i + 1] : '\0';
    if (next != '\0' && digit_at(i + 1)) {
      size_t number = replacement[++i] - '0';
      if (digit_at(i + 1)) number = 10 * number + (replacement[++i] - '0');
      result += match.group(number);
    } else if (next == '&' || next == '`' || next == '\'') {
      result += next == '&' ? match.group(0) : next == '`' ? match.before() : match.after();
      ++i;
    } else {
      result += replacement[i];
      if (next == '$') ++i;
    }
  }
}

}  // namespace

struct Regex::Compiled {
  Owned<pcre2_code> code;
  Owned<pcre2_match_context> quick = limited_to(kQuickSteps);
  Owned<pcre2_match_context> patient = limited_to(kMatchLimit);

  // Backtracking takes longest where nothing matches, as with (\w+\.?)+x. The automaton proves that without
  // backtracking, but knows neither groups nor backreferences.
  bool search(std::string_view text, size_t start, uint32_t options, pcre2_match_data* data) const {
    int status = pcre2_match(code.get(), units_of(text), text.size(), start, options, data, quick.get());
    if (status == PCRE2_ERROR_MATCHLIMIT) {
      std::array<int, kAutomatonInts> workspace{};
      status = pcre2_dfa_match(code.get(), units_of(text), text.size(), start, options | PCRE2_DFA_SHORTEST, data,
                               patient.get(), workspace.data(), workspace.size());
      if (status == PCRE2_ERROR_NOMATCH) return false;
      status = pcre2_match(code.get(), units_of(text), text.size(), start, options, data, patient.get());
    }
    if (status == PCRE2_ERROR_NOMATCH) return false;
    if (status == PCRE2_ERROR_NOMEMORY) throw std::bad_alloc();
    if (status == PCRE2_ERROR_MATCHLIMIT) {
      fail(ErrorKind::kValue, "it takes more than the limit of {} steps; avoid a repeat inside a repeat, as in (a+)+",
           kMatchLimit);
    }
    if (status < 0) fail(ErrorKind::kValue, "{}", message_of(status));
    return true;
  }
};

Regex::Regex(std::string_view pattern) : compiled_(std::make_shared<Compiled>(Compiled{compile(pattern)})) {}

std::optional<std::string> Regex::replace(std::string_view text, std::string_view replacement) const {
  const auto data = own(pcre2_match_data_create_from_pattern(compiled_->code.get(), nullptr), pcre2_match_data_free);
  const std::span<const PCRE2_SIZE> bounds(pcre2_get_ovector_pointer(data.get()),
                                           size_t{2} * pcre2_get_ovector_count(data.get()));
  std::optional<std::string> result;
  size_t position = 0;
  for (uint32_t options = 0; compiled_->search(text, position, options, data.get());) {
    if (!result) result.emplace();
    const Match match{text, position, bounds};
    *result += match.before();
    append_replacement(replacement, match, *result);
    position = bounds[1];
    options = match.group(0).empty() ? PCRE2_NOTEMPTY_ATSTART : 0;
  }
  if (result) *result += text.substr(position);
  return result;
}

}  // namespace tolera
