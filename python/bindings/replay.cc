// What tolera/models/_replay.py needs of the engine.
#include "compare/run/replay.h"

#include "compare/derive/raw_data.h"
#include "compare/derive/relaid.h"
#include "compare/diagnosis/claims.h"
#include "compare/pairing/names.h"
#include "compare/pairing/replay_partners.h"
#include "comparisons.h"
#include "core/layout.h"
#include "file.h"
#include "long_call.h"
#include "raw_bytes.h"
#include "tensors.h"
#include "values.h"

namespace tolera::python {
namespace {

// A tensor in memory or in a file, which is read only when it is needed.
struct Source {
  TensorSource tensor;
  std::shared_ptr<const Tensor> memory{};

  static Source of(nb::handle object, nb::handle label) {
    auto memory = std::make_shared<const Tensor>(import_tensor(object, text_from(label, "label"), Use::kCompare));
    return {source_of("", *memory), memory};
  }

  TensorSource named(nb::handle name) const {
    TensorSource own = tensor;
    own.name = text_from(name, "a name");
    own.pairing_name.reset();
    return own;
  }

  // `layout` leads from a tensor of `shape` to this one, as in a map. This one itself if the two do not fit.
  Source undoing(nb::handle layout, nb::handle shape) const {
    const Dims wanted = dims_from(shape, "shape");
    Relayout steps = parse_layout(text_from(layout, "layout"), wanted);
    const auto long_axes = [](const Dims& dims) {
      std::vector<int64_t> sizes(dims.begin(), dims.end());
      std::erase(sizes, 1);
      return sizes;
    };
    const std::optional<Dims> after = steps.shape_after(wanted);
    if (after && tensor.shapeless) {
      const std::optional<TensorSource> shaped = in_shape(tensor, *after);
      return shaped ? Source{*shaped, memory}.undoing(layout, shape) : *this;
    }
    if (!after || long_axes(*after) != long_axes(tensor.shape)) return *this;
    if (*after != tensor.shape) steps = steps.then(LayoutStep::reshape(tensor.shape));
    return steps.empty() ? *this : Source{relaid(tensor, steps.undoing(wanted)), memory};
  }
};

void bind_sources(nb::module_& module) {
  nb::class_<Source>(module, "Source")
      .def_static("of", Source::of, nb::arg().none(), nb::arg())
      .def_static("in_file",
                  [](const File& file) {
                    nb::dict all;
                    for (const TensorSource& own : file.set().tensors) all[python_text(name_of(own).key)] = Source{own};
                    return all;
                  })
      .def_prop_ro("dtype", [](const Source& own) { return python_text(name_of(own.tensor.dtype)); })
      .def_prop_ro("is_integral", [](const Source& own) { return is_integral(own.tensor.dtype); })
      .def_prop_ro("shape", [](const Source& own) { return python_tuple(own.tensor.shape); })
      .def("undoing", &Source::undoing)
      .def("stand_in", [](const Source& own) { return Source{{.dtype = own.tensor.dtype, .shape = own.tensor.shape}}; })
      .def("read", [](const Source& own, nb::handle like) { return copy_like(own.tensor, like); });
}

ReplayFacts facts_from(nb::handle given) {
  ReplayFacts facts{.hints_on_failure = texts_from(given.attr("hints_on_failure"), "hints"),
                    .hints_on_pass = texts_from(given.attr("hints_on_pass"), "hints")};
  for (const auto [name, hints] : nb::cast<nb::dict>(given.attr("hints_if_first"))) {
    facts.hints_if_first.emplace(text_from(name, "a name"), texts_from(hints, "hints"));
  }
  for (const auto [name, verb] : nb::cast<nb::dict>(given.attr("required"))) {
    facts.required.emplace(text_from(name, "a name"), text_from(verb, "a verb"));
  }
  for (const nb::handle caveat : given.attr("caveats")) {
    facts.caveats.push_back({text_from(caveat[0], "a kind"), text_from(caveat[1], "a caveat")});
  }
  return facts;
}

// `sides` give the options, and what a recorded file holds beside its tensors.
class ReplayVerdicts {
 public:
  ReplayVerdicts(Sides& sides, bool by_modules)
      : sides_(sides), replay_(sides.further, sides.options.compare, sides.options.pairing, by_modules) {
    sides.further.is_replay = true;
    sides.options.pairing.map.clear();  // the caller pairs by it
  }

  nb::list map_rows() const {
    const auto cell = [](const std::optional<std::string>& name) { return name ? python_text(*name) : nb::none(); };
    nb::list rows;
    for (const MapRow& row : sides_.further.map.rows) {
      rows.append(nb::make_tuple(cell(row.actual), cell(row.expected), python_text(row.layout), row.line));
    }
    return rows;
  }

  bool leaves_out(nb::handle name) const {
    return NameFilter(sides_.options.pairing).leaves_out({text_from(name, "a name")});
  }

  // Each side is a name and a Source. It returns None, or the fields of a Verdict of _verdicts.py.
  nb::object judge(const nb::tuple& actual, const nb::tuple& expected, nb::handle precision, bool is_quantised,
                   bool is_gradient, nb::handle probe) {
    ReplayPair pair{
        .actual = named(actual), .expected = named(expected), .is_quantised = is_quantised, .is_gradient = is_gradient};
    if (!precision.is_none()) pair.precision = dtype_from(precision, "computed_in");
    if (!probe.is_none()) pair.probe = nb::cast<const Source&>(probe).tensor;
    const Replay::Verdict* verdict = nullptr;
    long_call(element_count(pair.expected.shape),
              [&](const Progress& progress) { verdict = replay_.judge(pair, progress); });
    if (verdict == nullptr) return nb::none();
    const TensorReport& report = verdict->report;
    const bool is_unexplained = !report.ok && report.noise && report.nonfinite_mismatches == 0;
    return nb::make_tuple(report.ok, is_within_reach_of_probe(report), is_unexplained,
                          diagnosis::has_cause(report.diagnosis), verdict->magnification);
  }

  Report report(const nb::list& actual, const nb::list& expected, nb::handle given) {
    TensorSet recorded = sides_.actual, replayed = sides_.expected;
    recorded.tensors.clear();
    recorded.keeps_order = true;
    recorded.is_incomplete = flag_from(given.attr("is_incomplete"), "is_incomplete");
    for (const nb::handle each : actual) recorded.tensors.push_back(named(each));
    for (const nb::handle each : expected) replayed.tensors.push_back(named(each));
    const ReplayFacts facts = facts_from(given);
    Report report;
    long_call(kUnknownElements,
              [&](const Progress& progress) { report = replay_.report(recorded, replayed, facts, progress); });
    return report;
  }

 private:
  static TensorSource named(nb::handle side) { return nb::cast<const Source&>(side[1]).named(side[0]); }

  Sides& sides_;
  Replay replay_;
};

class NameRules {
 public:
  explicit NameRules(nb::handle rules) : renamer_(texts_from(rules, "rename")) {}
  nb::object apply(nb::handle name) const { return python_text(renamer_({text_from(name, "a name")}).key); }

 private:
  Renamer renamer_;
};

std::vector<ReplayPartners::Tensor> fingerprints_from(const nb::list& fingerprints) {
  std::vector<ReplayPartners::Tensor> tensors;
  for (const nb::handle each : fingerprints) tensors.push_back(nb::cast<const ReplayPartners::Tensor&>(each));
  return tensors;
}

void bind_partners(nb::module_& module) {
  nb::class_<ReplayPartners::Tensor>(module, "Fingerprint")
      .def("__init__", [](ReplayPartners::Tensor* self, nb::handle tensor) {
        const Tensor imported = import_tensor(tensor, "an output");
        new (self) ReplayPartners::Tensor(source_of("", imported));
      });
  nb::class_<ReplayPartners>(module, "ReplayPartners")
      .def("__init__",
           [](ReplayPartners* self, const nb::list& recorded, const nb::list& plain_run, const nb::list& named,
              double epsilon) {
             std::vector<int64_t> turns;
             for (const nb::handle turn : named) turns.push_back(nb::cast<int64_t>(turn));
             new (self) ReplayPartners(fingerprints_from(recorded), fingerprints_from(plain_run), turns, epsilon);
           })
      .def("expects_fault", &ReplayPartners::expects_fault)
      .def("restart", &ReplayPartners::restart)
      .def("match", [](ReplayPartners& self, size_t number, const ReplayPartners::Tensor& output, size_t guess) {
        const std::optional<ReplayPartners::Match> found = self.match(number, output, guess);
        return found ? nb::object(nb::make_tuple(found->turn, found->is_near)) : nb::none();
      });
}

double epsilon_of_dtype(nb::handle dtype) {
  const DType type = dtype_from(dtype, "dtype");
  if (is_integral(type)) fail(ErrorKind::kValue, "{} is no floating dtype", type);
  return epsilon_of(type);
}

}  // namespace

void bind_replay(nb::module_& module) {
  nb::class_<NameRules>(module, "Renamer").def(nb::init<nb::handle>()).def("__call__", &NameRules::apply);
  bind_partners(module);
  module.def("epsilon_of", epsilon_of_dtype);
  bind_sources(module);
  nb::class_<ReplayVerdicts>(module, "Replay")
      .def(nb::init<Sides&, bool>(), nb::keep_alive<1, 2>())
      .def("map_rows", &ReplayVerdicts::map_rows)
      .def("leaves_out", &ReplayVerdicts::leaves_out)
      .def("judge", &ReplayVerdicts::judge, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
           nb::arg().none())
      .def("report", &ReplayVerdicts::report);
}

}  // namespace tolera::python
