// What tolera/models/_replay.py needs of the engine.
#include "compare/run/replay.h"

#include "compare/pairing/names.h"
#include "compare/pairing/replay_partners.h"
#include "comparisons.h"
#include "tensors.h"
#include "values.h"

namespace tolera::python {
namespace {

// `probe` is None if the options give the criterion, and else has the leaves of the outputs that were probed.
Report replay_report(Sides& sides, nb::handle probe, const nb::dict& recorded_names, bool is_incomplete,
                     nb::handle model_outputs, nb::handle hints_on_failure) {
  ReplayFacts facts{.model_outputs = texts_from(model_outputs, "model_outputs"),
                    .hints_on_failure = texts_from(hints_on_failure, "hints_on_failure")};
  for (const auto [name, recorded] : recorded_names) {
    facts.recorded_names.emplace(text_from(name, "a name"), text_from(recorded, "a name"));
  }
  sides.further.has_modules = !probe.is_none();
  if (!probe.is_none() && nb::len(probe) > 0) sides.further.probe = import_side(probe, "probe", sides);
  sides.further.is_replay = true;
  sides.actual.is_incomplete = is_incomplete;
  // A report names modules, and not files such as "fc.npy".
  for (TensorSource& tensor : sides.actual.tensors) tensor.name = name_of(tensor).key;

  Report report = compare_sides(sides);
  conclude_replay(sides.expected, sides.options.compare, sides.options.pairing, facts, report);
  return report;
}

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
  module.def("replay_report", replay_report, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
}

}  // namespace tolera::python
