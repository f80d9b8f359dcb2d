#include "options.h"

#include <charconv>

#include "compare/pairing/pairing.h"
#include "compare/verdict/criteria.h"
#include "values.h"

namespace tolera::python {
namespace {

int64_t count_from(nb::handle object, std::string_view name) {
  const int64_t count = integer_from(object, name);
  if (count < 0) fail(ErrorKind::kValue, "{} is {}; it must be at least 0", name, count);
  return count;
}

// `wanted` says what the keyword takes.
double percent_from(nb::handle value, std::string_view name, std::string_view wanted) {
  const std::string text = text_from(value, name);
  double percent = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), percent);
  if (error != std::errc() || text.substr(end - text.data()) != "%") {
    fail(ErrorKind::kValue, "{} takes {}, not '{}'", name, wanted, text);
  }
  return percent;
}

void take_max_mismatch(nb::handle value, std::string_view name, DiffOptions& options) {
  constexpr std::string_view kWanted = "a count such as 10 or a share such as '0.1%'";
  if (PyFloat_Check(value.ptr())) refuse(name, kWanted, value);
  if (PyUnicode_Check(value.ptr())) {
    options.compare.max_mismatch_percent = percent_from(value, name, kWanted);
  } else {
    options.compare.max_mismatch = count_from(value, name);
  }
}

double top1_percent_from(nb::handle value, std::string_view name) {
  constexpr std::string_view kWanted = "a share such as '99%' or 0.99";
  if (PyUnicode_Check(value.ptr())) return percent_from(value, name, kWanted);
  const double share = real_from(value, name);
  if (!(share >= 0 && share <= 1)) fail(ErrorKind::kValue, "{} takes {}, not {}", name, kWanted, share);
  return 100 * share;
}

void take_tolerance(nb::handle value, std::string_view name, std::optional<double>& for_all,
                    std::vector<GlobTolerance>& by_glob) {
  if (PyFloat_Check(value.ptr()) || !nb::hasattr(value, "items")) {
    for_all = real_from(value, name);
    return;
  }
  for (const nb::handle item : value.attr("items")()) {
    const std::string glob = text_from(item[0], fmt::format("each key of {}", name));
    by_glob.push_back({glob, real_from(item[1], fmt::format("{}['{}']", name, glob))});
  }
}

// A path comes as bytes. Tensors come as a list of leaves, which `Sides` imports.
Tensors tensors_from(nb::handle value) {
  return nb::isinstance<nb::bytes>(value) ? Tensors(nb::borrow<nb::bytes>(value).c_str()) : Tensors();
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
    {"rtol",
     [](auto value, auto name, auto& to) { take_tolerance(value, name, to.compare.rtol, to.compare.rtol_for); }},
    {"atol",
     [](auto value, auto name, auto& to) { take_tolerance(value, name, to.compare.atol, to.compare.atol_for); }},
    {"equal_nan", [](auto value, auto name, auto& to) { to.compare.equal_nan = flag_from(value, name); }},
    {"exact", [](auto value, auto name, auto& to) { to.compare.exact = flag_from(value, name); }},
    {"max_ulp", [](auto value, auto name, auto& to) { to.compare.max_ulp = count_from(value, name); }},
    {"rounded", [](auto value, auto name, auto& to) { to.compare.rounded = flag_from(value, name); }},
    {"max_mismatch", take_max_mismatch},
    {"diagnose", [](auto value, auto name, auto& to) { to.compare.diagnose = flag_from(value, name); }},
    {"strict", [](auto value, auto name, auto& to) { to.compare.strict = flag_from(value, name); }},
    {"noise", [](auto value, auto name, auto& to) { to.compare.noise = flag_from(value, name); }},
    {"baseline", [](auto value, auto /*name*/, auto& to) { to.compare.baseline = tensors_from(value); }},
    {"computed_in", [](auto value, auto name, auto& to) { to.compare.computed_in = dtype_from(value, name); }},
    {"slack", [](auto value, auto name, auto& to) { to.compare.slack = real_from(value, name); }},
    {"max_rel_l2", [](auto value, auto name, auto& to) { to.compare.max_rel_l2 = real_from(value, name); }},
    {"mask", [](auto value, auto /*name*/, auto& to) { to.compare.mask = tensors_from(value); }},
    {"logits", [](auto value, auto name, auto& to) { to.compare.logits = texts_from(value, name); }},
    {"max_kl", [](auto value, auto name, auto& to) { to.compare.max_kl = real_from(value, name); }},
    {"min_top1", [](auto value, auto name, auto& to) { to.compare.min_top1_percent = top1_percent_from(value, name); }},
    {"rename", [](auto value, auto name, auto& to) { to.pairing.rename = texts_from(value, name); }},
    {"only", [](auto value, auto name, auto& to) { to.pairing.only = texts_from(value, name); }},
    {"skip", [](auto value, auto name, auto& to) { to.pairing.skip = texts_from(value, name); }},
    {"allow_missing", [](auto value, auto name, auto& to) { to.pairing.allow_missing = flag_from(value, name); }},
    {"pair", [](auto value, auto name, auto& to) { to.pairing.pair = pair_by_named(text_from(value, name)); }},
    {"any_layout", [](auto value, auto name, auto& to) { to.pairing.any_layout = flag_from(value, name); }},
    {"save_map", [](auto value, auto name, auto& to) { to.pairing.save_map = path_from(value, name); }},
    {"map", [](auto value, auto name, auto& to) { to.pairing.map = path_from(value, name); }},
    {"dtype", [](auto value, auto name, auto& to) { to.dtype = dtype_from(value, name); }},
    {"shape", [](auto value, auto name, auto& to) { to.compare.shape = shape_from(value, name); }},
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
