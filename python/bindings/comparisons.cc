// Whole comparisons in this process, and their reports.
#include "comparisons.h"

#include <set>

#include "api/open_side.h"
#include "compare/pairing/names.h"
#include "compare/run/parts.h"
#include "compare/run/sets.h"
#include "core/layout.h"
#include "core/quantisation_recipe.h"
#include "file.h"
#include "formats/pickle/lone_value.h"
#include "formats/pickle/pickle_listing.h"
#include "long_call.h"
#include "render/templates.h"
#include "tolera/render.h"
#include "values.h"

namespace tolera::python {
namespace {

// Never released: they live as long as the process.
nb::handle other_value_type;
nb::handle incomplete_mark;
nb::handle tied_mark;
nb::handle config_type;

ConfigSource config_of_model(const std::string& prefix, nb::handle leaf) {
  const ConfigFile file{std::string(kModelConfigFile), text_from(leaf.attr("json"), "a config")};
  return {prefix, [file] { return std::vector{file}; }};
}

// The parts are named as in the file that torch.save would write. Returns false for any other value.
bool add_quantised_tensor(nb::handle value, const std::string& name, const std::string& label, Sides& sides,
                          TensorSet& set) {
  const nb::object described = call_python(python_function("tolera.inputs._quantised", "recipe_of"), value);
  if (described.is_none()) return false;
  QuantisationRecipe recipe{.kind = text_from(described.attr("kind"), label), .weight = name};
  for (const auto [key, numbers] : nb::cast<nb::dict>(described.attr("numbers"))) {
    recipe.numbers[text_from(key, label)] = dims_from(numbers, label);
  }
  for (const auto [key, text] : nb::cast<nb::dict>(described.attr("texts"))) {
    recipe.texts[text_from(key, label)] = text_from(text, label);
  }
  const size_t carrier = set.tensors.size();
  for (const auto [key, part] : nb::cast<nb::dict>(described.attr("parts"))) {
    const std::string role = text_from(key, label);
    sides.memory.push_back(import_from_any_device(part, fmt::format("the {} of {}", role, label), Use::kCompare));
    set.tensors.push_back(source_of(name.empty() ? role : fmt::format("{}.{}", name, role), sides.memory.back()));
    recipe.parts.emplace(role, set.tensors.back());
  }
  recipe.carrier = set.tensors.at(carrier).name;
  set.tensors[carrier].recipe = std::make_shared<const QuantisationRecipe>(std::move(recipe));
  sides.elements = kUnknownElements;
  return true;
}

void add_tensor(nb::handle value, const std::string& name, const std::string& label, Sides& sides, TensorSet& set) {
  try {
    sides.memory.push_back(import_from_any_device(value, label, Use::kCompare));
  } catch (const nb::python_error& error) {
    // Asking first would slow down every plain tensor.
    if (error.matches(PyExc_TypeError) && add_quantised_tensor(value, name, label, sides, set)) return;
    throw;
  }
  set.tensors.push_back(source_of(name, sides.memory.back()));
  if (sides.elements == kUnknownElements) return;
  sides.elements += std::min(element_count(set.tensors.back().shape), int64_t{1} << 32);
}

// Then stand-ins for the tensors will not do.
bool reads_values_to_pair(const Sides& sides) {
  const std::optional<TensorSet>& baseline = sides.further.baseline;
  return pairs_by_content(sides.actual, sides.expected, sides.options.pairing) || holds_weights(sides.actual) ||
         holds_weights(sides.expected) || (baseline && holds_weights(*baseline));
}

void add_further(const nb::dict& keywords, Sides& sides) {
  const CompareOptions& options = sides.options.compare;
  const PairingOptions& pairing = sides.options.pairing;
  if (!options.baseline && !options.mask && pairing.map.empty() && pairing.save_map.empty()) return;
  long_call(kUnknownElements, [&](const Progress& /*progress*/) { sides.further = api::open_further(sides.options); });
  if (options.baseline && options.baseline->path.empty()) {
    sides.further.baseline = import_side(nb::cast<nb::list>(keywords["baseline"]), "baseline", sides);
  }
  if (options.mask && options.mask->path.empty()) {
    const nb::object mask = keywords["mask"][0][1];
    sides.memory.push_back(import_from_any_device(mask, "mask", Use::kCompare));
    sides.further.mask = TensorSet{{source_of("", sides.memory.back())}};
  }
}

Sides sides_in_memory(nb::handle actual, nb::handle expected, const nb::dict& keywords) {
  Sides sides{.options = options_from(keywords)};
  if ((sides.options.dtype || !sides.options.compare.shape.empty()) && !nb::isinstance<File>(actual) &&
      !nb::isinstance<File>(expected)) {
    fail(ErrorKind::kType, "only diff takes dtype and shape, unless a side is a path");
  }
  sides.actual = import_side(actual, "actual", sides);
  sides.expected = import_side(expected, "expected", sides);
  add_further(keywords, sides);
  return sides;
}

Sides sides_in_files(const nb::bytes& actual, const nb::bytes& expected, const nb::dict& keywords) {
  Sides sides{.options = options_from(keywords), .elements = kUnknownElements};
  long_call(sides.elements, [&](const Progress& /*progress*/) {
    std::tie(sides.actual, sides.expected) = api::open_sides(actual.c_str(), expected.c_str(), sides.options);
  });
  add_further(keywords, sides);
  return sides;
}

// A pass has no figures.
Report check_sides(const Sides& sides) {
  std::optional<Report> passed;
  long_call(sides.elements, [&](const Progress& progress) {
    passed = pass_without_figures(sides.actual, sides.expected, sides.options.compare, sides.options.pairing, progress,
                                  sides.further);
  });
  return passed ? std::move(*passed) : compare_sides(sides);
}

}  // namespace

TensorSet import_side(nb::handle leaves, std::string_view side, Sides& sides) {
  if (!nb::isinstance<nb::list>(leaves)) {
    sides.elements = kUnknownElements;
    return nb::cast<const File&>(leaves).set();
  }
  TensorSet set{.can_hold_other_values = true};
  const NameFilter filter(sides.options.pairing);
  std::set<std::string> tied;
  for (const nb::handle leaf : nb::borrow<nb::list>(leaves)) {
    const std::string name = text_from(leaf[0], "a name");
    if (nb::object(leaf[1]).is(incomplete_mark)) {
      set.is_incomplete = true;
      continue;
    }
    if (nb::object(leaf[1]).is(tied_mark)) {
      tied.insert(name);
      continue;
    }
    if (nb::object(leaf[1]).type().is(config_type)) {
      set.configs.push_back(config_of_model(name, leaf[1]));
      continue;
    }
    if (nb::object(leaf[1]).type().is(other_value_type)) {
      const auto pickled = nb::cast<nb::bytes>(leaf[1].attr("pickled"));
      std::ranges::move(formats::values_of_pickled(name, {pickled.c_str(), pickled.size()}),
                        std::back_inserter(set.other_values));
      continue;
    }
    try {
      const std::string label = name.empty() ? std::string(side) : fmt::format("{} '{}'", side, name);
      add_tensor(leaf[1], name, label, sides, set);
    } catch (const std::exception&) {
      // What is no tensor does no harm if it is not compared. Its stand-in lets the report count it as skipped.
      if (!filter.leaves_out({name})) throw;
      set.tensors.push_back({.name = name, .open = [name](const Dims&) -> std::unique_ptr<TensorReader> {
                               fail(ErrorKind::kType, "'{}' is not a tensor", name);
                             }});
    }
  }
  for (TensorSource& tensor : set.tensors) {
    if (tied.contains(tensor.name)) tensor.extra_kind = formats::kTiedWeights;
  }
  return set;
}

Report compare_sides(const Sides& sides) {
  Report report;
  long_call(sides.elements, [&](const Progress& progress) {
    const ProgressCallback poll = [&](int64_t /*done*/, int64_t /*total*/) { progress(0); };
    report = compare_sets(sides.actual, sides.expected, sides.options.compare, sides.options.pairing,
                          progress ? poll : nullptr, sides.further);
  });
  return report;
}

void bind_comparisons(nb::module_& module) {
  nb::class_<Report>(module, "Report")
      .def_ro("ok", &Report::ok)
      .def_prop_ro("is_model", render::is_model)
      .def("caveats", [](const Report& report) { return python_text(render_caveats(report)); })
      .def("text", [](const Report& report, bool all) { return python_text(render_text(report, {.all = all})); })
      .def("json", [](const Report& report) { return python_text(render_json(report)); })
      .def("html", [](const Report& report) { return python_text(render_html(report)); });
  other_value_type = python_function("tolera.inputs._objects", "OtherValue").release();
  incomplete_mark = python_function("tolera.inputs._objects", "INCOMPLETE").release();
  tied_mark = python_function("tolera.inputs._objects", "TIED_COPY").release();
  config_type = python_function("tolera.inputs._objects", "QuantisationConfig").release();
  nb::class_<Sides>(module, "Sides")
      .def_prop_ro("reads_values_to_pair", reads_values_to_pair)
      .def_static("in_memory", sides_in_memory)
      .def_static("in_files", sides_in_files)
      .def("compare", compare_sides)
      .def("check", check_sides);

  module.def("check_baseline_path", [](const nb::bytes& actual, const nb::dict& keywords) {
    api::check_baseline_path(actual.c_str(), options_from(keywords));
  });
  module.def("needs_whole_tensors", [](const nb::dict& keywords) {
    const DiffOptions options = options_from(keywords);
    return needs_whole_tensors(options.compare, options.pairing);
  });
}

}  // namespace tolera::python
