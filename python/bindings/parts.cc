// A comparison in parts, for Dask. Tallies travel as bytes.
#include "compare/run/parts.h"

#include <deque>

#include "comparisons.h"
#include "long_call.h"
#include "tally/wire.h"
#include "values.h"

namespace tolera::python {
namespace {

using tally::Tally;

nb::bytes packed(const Tally& tally) {
  const std::string bytes = tally::pack(tally);
  return nb::bytes(bytes.data(), bytes.size());
}

Tally merged(const nb::list& tallies) {
  Tally total;
  for (const nb::handle item : tallies) {
    if (!nb::isinstance<nb::bytes>(item)) refuse("a worker's tally", "bytes, as this version of tolera sends", item);
    const auto bytes = nb::borrow<nb::bytes>(item);
    total.merge(tally::unpack({bytes.c_str(), bytes.size()}));
  }
  return total;
}

nb::tuple python_layout(DType dtype, const Dims& shape) {
  return nb::make_tuple(python_text(name_of(dtype)), python_tuple(shape));
}

nb::tuple layout_of(nb::handle tensor, nb::handle name) {
  const Tensor imported = import_from_any_device(tensor, text_from(name, "name"), Use::kCompare);
  return python_layout(imported.view.dtype, imported.view.shape);
}

std::vector<TensorSource> sources_of(const nb::list& tensors, std::deque<Tensor>& memory) {
  std::vector<TensorSource> sources;
  for (const nb::handle tensor : tensors) {
    sources.push_back(source_of("", memory.emplace_back(import_tensor(tensor, "a block", Use::kCompare))));
  }
  return sources;
}

// `blocks` are those of actual, expected and perhaps the baseline.
nb::bytes tally_blocks(const nb::list& blocks, nb::handle origin, nb::handle shape, const nb::dict& keywords) {
  std::deque<Tensor> memory;
  const std::vector<TensorSource> sides = sources_of(blocks, memory);
  const Placement part{dims_from(origin, "origin"), dims_from(shape, "shape")};
  const CompareOptions options = options_from(keywords).compare;
  Tally tally;
  long_call(kUnknownElements, [&](const Progress& progress) {
    tally = tally_part(sides.at(0), sides.at(1), sides.size() > 2 ? &sides[2] : nullptr, options, part, progress);
  });
  return packed(tally);
}

// None for a tensor that pairing has made from others.
nb::object place_in(const TensorSet& set, const TensorSource* tensor) {
  const TensorSource* const first = set.tensors.data();
  const bool is_listed = !std::less()(tensor, first) && std::less()(tensor, first + set.tensors.size());
  return is_listed ? nb::object(nb::int_(tensor - first)) : nb::none();
}

class Parts {
 public:
  explicit Parts(const Sides& sides) : sides_(sides) {
    long_call(kUnknownElements, [&](const Progress& /*progress*/) {
      parts_ = std::make_unique<ComparisonInParts>(sides.actual, sides.expected, sides.options.compare,
                                                   sides.options.pairing, sides.further);
    });
  }

  // By the number of each pair that has values to compare: where its tensors stand in their sets.
  nb::dict pairs() const {
    nb::dict pairs;
    for (size_t i = 0; i < parts_->pairs().size(); ++i) {
      const Pair& pair = parts_->pairs()[i];
      if (!parts_->has_values(i)) continue;
      pairs[nb::int_(i)] =
          nb::make_tuple(place_in(parts_->actual(), pair.actual), place_in(parts_->expected(), pair.expected));
    }
    return pairs;
  }

  // For each side, where the tensors stand that are not left out, with a partner or without.
  nb::tuple chosen() const {
    nb::list actual;
    nb::list expected;
    for (const Pair& pair : parts_->pairs()) {
      if (pair.actual != nullptr) actual.append(place_in(parts_->actual(), pair.actual));
      if (pair.expected != nullptr) expected.append(place_in(parts_->expected(), pair.expected));
    }
    return nb::make_tuple(actual, expected);
  }

  nb::object name(size_t number) const { return python_text(parts_->pairs().at(number).name); }

  nb::tuple layouts(size_t number) const {
    const PairInputs own = parts_->inputs(number);
    return nb::make_tuple(python_layout(own.actual.dtype, own.actual.shape),
                          python_layout(own.expected.dtype, own.expected.shape));
  }

  nb::object baseline(size_t number) const {
    const std::optional<std::string> own = parts_->baseline_of(number);
    return own ? python_text(*own) : nb::none();
  }

  nb::tuple tile(size_t number) const { return python_tuple(parts_->tile(number)); }

  nb::list boxes(size_t number, int64_t budget) const {
    nb::list boxes;
    for (const Box& box : parts_->boxes(number, budget)) {
      boxes.append(nb::make_tuple(python_tuple(box.origin), python_tuple(box.extent)));
    }
    return boxes;
  }

  // The keywords that give a block the criterion of its pair, whose name it does not know.
  nb::dict block_keywords(size_t number) const {
    const Rule rule = parts_->inputs(number).rule;
    const CompareOptions& options = sides_.options.compare;
    const Criterion criterion = rule.budget ? rule.criterion : rule.of_elements();
    nb::dict keywords;
    keywords["equal_nan"] = criterion.equal_nan;
    keywords["rounded"] = criterion.kind == Criterion::Kind::kRounded;
    if (criterion.kind == Criterion::Kind::kUlp) keywords["max_ulp"] = criterion.max_ulp;
    if (criterion.kind == Criterion::Kind::kTolerance) {
      keywords["rtol"] = criterion.rtol;
      keywords["atol"] = criterion.atol;
    }
    if (rule.budget) {
      keywords["noise"] = !rule.is_default;
      if (options.slack) keywords["slack"] = *options.slack;
      if (options.computed_in) keywords["computed_in"] = python_text(name_of(*options.computed_in));
    }
    return keywords;
  }

  nb::bytes tally(size_t number, nb::handle origin, nb::handle extent) const {
    const Box box{dims_from(origin, "origin"), dims_from(extent, "extent")};
    Tally tally;
    long_call(kUnknownElements, [&](const Progress& progress) { tally = parts_->tally(number, box, progress); });
    return packed(tally);
  }

  bool conclude(size_t number, const nb::list& tallies, bool has_values) {
    const Tally total = merged(tallies);
    bool ok = false;
    long_call(kUnknownElements, [&](const Progress& poll) { ok = parts_->conclude(number, total, has_values, poll); });
    return ok;
  }

  // `tensors` are actual, expected and perhaps the baseline.
  void diagnose(size_t number, const nb::list& tallies, const nb::list& tensors) {
    const Tally total = merged(tallies);
    std::deque<Tensor> memory;
    const std::vector<TensorSource> values = sources_of(tensors, memory);
    long_call(kUnknownElements, [&](const Progress& poll) { parts_->conclude(number, total, values, poll); });
  }

  void add_hint(nb::handle hint) { parts_->add_hint(text_from(hint, "hint")); }
  Report report() const { return parts_->report(); }

 private:
  const Sides& sides_;
  std::unique_ptr<ComparisonInParts> parts_;
};

}  // namespace

void bind_parts(nb::module_& module) {
  nb::class_<Parts>(module, "Parts")
      .def(nb::init<const Sides&>(), nb::keep_alive<1, 2>())
      .def("pairs", &Parts::pairs)
      .def("chosen", &Parts::chosen)
      .def("name", &Parts::name)
      .def("layouts", &Parts::layouts)
      .def("baseline", &Parts::baseline)
      .def("tile", &Parts::tile)
      .def("boxes", &Parts::boxes)
      .def("block_keywords", &Parts::block_keywords)
      .def("tally", &Parts::tally)
      .def("conclude", &Parts::conclude)
      .def("diagnose", &Parts::diagnose)
      .def("add_hint", &Parts::add_hint)
      .def("report", &Parts::report);
  module.def("layout_of", layout_of);
  module.def("tally_blocks", tally_blocks);
  module.def("merge_tallies", [](const nb::list& tallies) { return packed(merged(tallies)); });
}

}  // namespace tolera::python
