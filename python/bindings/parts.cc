// A comparison in parts: any process tallies boxes of the tensors, and one merges the tallies into the report.
#include <nanobind/stl/complex.h>

#include <cmath>

#include "compare/diagnosis/adapted_readers.h"
#include "compare/sets.h"
#include "compare/tensor.h"
#include "comparisons.h"
#include "core/float_mode.h"
#include "long_call.h"
#include "values.h"

namespace tolera::python {
namespace {

using tally::Tally;

// A tally travels as a flat list of Python numbers, which machines of any architecture read alike.
// `visit` sees each field in that order. A new field of Tally stops this function from compiling.
template <class Visit>
void for_each_field(Tally& tally, Visit&& visit) {
  auto& [elements, nonfinite, mismatches, nonfinite_mismatches, actual_nan, actual_inf, expected_nan, expected_inf,
         first, gap_sum, gap_squares, actual_squares, expected_squares, products, max_gap, max_ratio, max_steps,
         max_excess, max_expected] = tally;
  auto samples = static_cast<int64_t>(first.size());
  for (int64_t* count : {&elements, &nonfinite, &mismatches, &nonfinite_mismatches, &actual_nan, &actual_inf,
                         &expected_nan, &expected_inf, &samples}) {
    visit(*count);
  }
  for (long double* real : {&gap_sum, &gap_squares, &actual_squares, &expected_squares, &products, &max_gap.value,
                            &max_ratio.value, &max_steps, &max_excess, &max_expected}) {
    visit(*real);
  }
  first.resize(samples);
  const auto visit_sample = [&](tally::Sample& sample) {
    visit(sample.position);
    visit(sample.actual);
    visit(sample.expected);
  };
  visit_sample(max_gap.at);
  visit_sample(max_ratio.at);
  for (tally::Sample& sample : first) visit_sample(sample);
}

struct Packer {
  nb::list list;

  void operator()(int64_t value) { list.append(value); }
  void operator()(long double value) {
    int exponent = 0;
    const long double mantissa = std::frexp(value, &exponent);
    const auto high = static_cast<double>(mantissa);
    list.append(high);
    list.append(std::isfinite(high) ? static_cast<double>(mantissa - high) : 0);
    list.append(exponent);
  }
  void operator()(const Number& number) {
    list.append(number.index());
    std::visit([&](auto value) { list.append(value); }, number);
  }
};

struct Unpacker {
  nb::handle list;
  size_t position = 0;

  template <class T>
  T next() {
    return nb::cast<T>(list[position++]);
  }
  void operator()(int64_t& value) { value = next<int64_t>(); }
  void operator()(long double& value) {
    value = next<double>();
    value += next<double>();
    value = std::ldexp(value, next<int>());
  }
  void operator()(Number& number) {
    const int index = next<int>();
    number = index == 0   ? Number(next<int64_t>())
             : index == 1 ? Number(next<uint64_t>())
             : index == 2 ? Number(next<double>())
                          : Number(next<std::complex<double>>());
  }
};

nb::list packed(Tally tally) {
  Packer packer;
  for_each_field(tally, packer);
  return packer.list;
}

Tally merged(const nb::list& tallies) {
  Tally total;
  for (const nb::handle list : tallies) {
    Tally tally;
    for_each_field(tally, Unpacker{list});
    total.merge(tally);
  }
  return total;
}

// The readers hold the box that starts at `origin` of tensors of this shape.
Tally tally_box(const TensorReader& actual, const TensorReader& expected, const Dims& origin, const Dims& shape,
                const CompareOptions& options, const Progress& progress) {
  const IeeeFloatMode ieee;
  Tally tally =
      tally_pair(actual, expected, criterion_for(options, actual.layout().dtype, expected.layout().dtype), progress);
  if (tally.elements == 0) return tally;
  const Dims strides = dense_strides(shape);
  const auto relocate = [&](tally::Sample& sample) {
    sample.position = offset_of(origin, strides) + offset_of(unravel(sample.position, actual.layout().shape), strides);
  };
  relocate(tally.max_gap.at);
  relocate(tally.max_ratio.at);
  for (tally::Sample& sample : tally.first) relocate(sample);
  return tally;
}

// `layouts` is what Parts.layouts gave for the whole tensors; `extent` is the shape that the blocks should have.
nb::list tally_blocks(nb::handle actual, nb::handle expected, nb::handle origin, nb::handle extent, nb::handle layouts,
                      const nb::dict& keywords) {
  const Tensor blocks[] = {import_tensor(actual, "a block of actual"), import_tensor(expected, "a block of expected")};
  for (const int side : {0, 1}) {
    const Layout declared(dtype_from(layouts[side][0], "dtype"), dims_from(extent, "extent"));
    const View& view = blocks[side].view;
    if (view.dtype == declared.dtype && view.shape == declared.shape) continue;
    fail(ErrorKind::kValue, "a block of {} is {} {}, but its Dask array declares {} {}",
         side == 0 ? "actual" : "expected", view.dtype, view.shape, declared.dtype, declared.shape);
  }
  const Dims start = dims_from(origin, "origin");
  const Dims shape = dims_from(layouts[0][1], "shape");
  const CompareOptions options = options_from(keywords).compare;
  Tally tally;
  long_call(kUnknownElements, [&](const Progress& progress) {
    tally = tally_box(ViewReader(blocks[0].view), ViewReader(blocks[1].view), start, shape, options, progress);
  });
  return packed(std::move(tally));
}

// The pairs of two sides, numbered alike in every process.
class Parts {
 public:
  explicit Parts(const Sides& sides)
      : sides_(sides),
        pairing_(pair_tensors(sides.actual, sides.expected, sides.options.pairing)),
        reports_(pairing_.pairs.size()) {}

  // By the number of each pair that has both sides: where its tensors stand in their sets.
  nb::dict pairs() const {
    nb::dict pairs;
    for (size_t i = 0; i < pairing_.pairs.size(); ++i) {
      const Pair& pair = pairing_.pairs[i];
      if (pair.actual == nullptr || pair.expected == nullptr) continue;
      pairs[nb::int_(i)] =
          nb::make_tuple(pair.actual - sides_.actual.tensors.data(), pair.expected - sides_.expected.tensors.data());
    }
    return pairs;
  }

  nb::object name(size_t number) const { return python_text(pairing_.pairs.at(number).name); }

  nb::object layouts(size_t number) const {
    const auto describe = [](const TensorSource& source) {
      return nb::make_tuple(python_text(name_of(source.dtype)), python_tuple(source.shape));
    };
    const auto [actual, expected] = sources_of(pairing_.pairs.at(number));
    return nb::make_tuple(describe(actual), describe(expected));
  }

  nb::list tally(size_t number, nb::handle origin, nb::handle extent) const {
    const auto sources = sources_of(pairing_.pairs.at(number));
    const Dims& shape = sources.first.shape;
    const Box box{dims_from(origin, "origin"), dims_from(extent, "extent")};
    Tally tally;
    long_call(kUnknownElements, [&](const Progress& progress) {
      const auto actual = sources.first.open(shape);
      const auto expected = sources.second.open(shape);
      tally = tally_box(diagnosis::SlicedReader(*actual, box), diagnosis::SlicedReader(*expected, box), box.origin,
                        shape, sides_.options.compare, progress);
    });
    return packed(std::move(tally));
  }

  // Returns whether the pair passes. `values` holds the two tensors, if the sides have only stand-ins for them.
  bool conclude(size_t number, const nb::list& tallies, bool diagnose, const nb::tuple& values) {
    auto sources = sources_of(pairing_.pairs.at(number));
    std::vector<Tensor> memory;
    for (const nb::handle value : values) {
      TensorSource& source = memory.empty() ? sources.first : sources.second;
      source = source_of(source.name, memory.emplace_back(import_tensor(value, source.name)));
    }
    std::optional<Tally> tally;
    if (sources.first.shape == sources.second.shape) tally = merged(tallies);
    if (tally && tally->elements != element_count(sources.first.shape)) {
      fail(ErrorKind::kValue, "the parts of '{}' cover {} of its {} elements", sources.first.name, tally->elements,
           element_count(sources.first.shape));
    }
    CompareOptions options = sides_.options.compare;
    options.diagnose &= diagnose;
    long_call(kUnknownElements, [&](const Progress& progress) {
      reports_[number] = report_tensor(sources.first, sources.second, options, tally, progress);
    });
    return reports_[number]->ok;
  }

  void add_hint(nb::handle hint) { pairing_.hints.push_back(text_from(hint, "hint")); }

  Report report() const {
    std::vector<TensorReport> compared;
    for (size_t i = 0; i < reports_.size(); ++i) {
      const Pair& pair = pairing_.pairs[i];
      compared.push_back(pair.actual != nullptr && pair.expected != nullptr ? reports_[i].value() : TensorReport());
    }
    return report_sets(sides_.actual, sides_.expected, pairing_, sides_.options.compare, sides_.options.pairing,
                       std::move(compared));
  }

 private:
  const Sides& sides_;
  Pairing pairing_;
  std::vector<std::optional<TensorReport>> reports_;
};

// The origins and extents of boxes of at most `budget` elements that cover a shape.
nb::list boxes_of(nb::handle sizes, int64_t budget) {
  const Dims shape = dims_from(sizes, "shape");
  const Dims strides = dense_strides(shape);
  const Tiling tiling(shape, choose_tile(shape, {&strides, 1}, budget));
  nb::list boxes;
  for (int64_t i = 0; i < tiling.count(); ++i) {
    const Box box = tiling.at(i);
    boxes.append(nb::make_tuple(python_tuple(box.origin), python_tuple(box.extent)));
  }
  return boxes;
}

}  // namespace

void bind_parts(nb::module_& module) {
  nb::class_<Parts>(module, "Parts")
      .def(nb::init<const Sides&>(), nb::keep_alive<1, 2>())
      .def("pairs", &Parts::pairs)
      .def("name", &Parts::name)
      .def("layouts", &Parts::layouts)
      .def("tally", &Parts::tally)
      .def("conclude", &Parts::conclude)
      .def("add_hint", &Parts::add_hint)
      .def("report", &Parts::report);
  module.def("boxes_of", boxes_of);
  module.def("tally_blocks", tally_blocks);
  module.def("merge_tallies", [](const nb::list& tallies) { return packed(merged(tallies)); });
}

}  // namespace tolera::python
