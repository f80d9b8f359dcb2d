#include "options.h"

#include <charconv>

#include "compare/verdict/criteria.h"
#include "values.h"

namespace tolera::python {
namespace {

int64_t count_from(nb::handle object, std::string_view name) {
  const int64_t count = integer_from(object, name);
  if (count < 0) fail(ErrorKind::kValue, "{} is {}; it must be at least 0", name, count);
  return count;
}

void take_max_mismatch(nb::handle value, std::string_view name, DiffOptions& options) {
  if (PyFloat_Check(value.ptr())) refuse(name, "a count such as 10 or a share such as '0.1%'", value);
  if (!PyUnicode_Check(value.ptr())) {
    options.compare.max_mismatch = count_from(value, name);
    return;
  }
  const std::string text = text_from(value, name);
  double percent = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), percent);
  if (error != std::errc() || text.substr(end - text.data()) != "%") {
    fail(ErrorKind::kValue, "{} takes a count such as 10 or a share such as '0.1%', not '{}'", name, text);
  }
  options.compare.max_mismatch_percent = percent;
}

Dims shape_from(nb::handle value, std::string_view name) {
  Dims shape = dims_from(value, name);
  if (std::any_of(shape.begin(), shape.end(), [](int64_t size) { return size < 0; })) {
    fail(ErrorKind::kValue, "{} has a negative dimension: {}", name, shape);
  }
  return shape;
}

struct Keyword {
  std::string_view name;
  void (*take)(nb::handle value, std::string_view name, DiffOptions& options);
};

constexpr Keyword kKeywords[] = {
    {"rtol", [](auto value, auto name, auto& to) { to.compare.rtol = real_from(value, name); }},
    {"atol", [](auto value, auto name, auto& to) { to.compare.atol = real_from(value, name); }},
    {"equal_nan", [](auto value, auto name, auto& to) { to.compare.equal_nan = flag_from(value, name); }},
    {"exact", [](auto value, auto name, auto& to) { to.compare.exact = flag_from(value, name); }},
    {"max_ulp", [](auto value, auto name, auto& to) { to.compare.max_ulp = count_from(value, name); }},
    {"rounded", [](auto value, auto name, auto& to) { to.compare.rounded = flag_from(value, name); }},
    {"max_mismatch", take_max_mismatch},
    {"diagnose", [](auto value, auto name, auto& to) { to.compare.diagnose = flag_from(value, name); }},
    {"rename", [](auto value, auto name, auto& to) { to.pairing.rename = texts_from(value, name); }},
    {"only", [](auto value, auto name, auto& to) { to.pairing.only = texts_from(value, name); }},
    {"skip", [](auto value, auto name, auto& to) { to.pairing.skip = texts_from(value, name); }},
    {"allow_missing", [](auto value, auto name, auto& to) { to.pairing.allow_missing = flag_from(value, name); }},
    {"dtype", [](auto value, auto name, auto& to) { to.dtype = dtype_from(value, name); }},
    {"shape", [](auto value, auto name, auto& to) { to.shape = shape_from(value, name); }},
};

}  // namespace

DiffOptions options_from(const nb::dict& keywords) {
  DiffOptions options;
  for (const auto [key, value] : keywords) {
    const std::string name = text_from(key, "a keyword");
    const auto* const keyword = std::find_if(std::begin(kKeywords), std::end(kKeywords),
                                             [&](const Keyword& each) { return each.name == name; });
    if (keyword == std::end(kKeywords)) fail(ErrorKind::kType, "unexpected keyword argument '{}'", name);
    if (!value.is_none()) keyword->take(value, name, options);
  }
  check_options(options.compare);
  return options;
}

}  // namespace tolera::python
