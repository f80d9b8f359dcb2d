#include "compare/verdict/standing_out.h"

#include "core/layout.h"

namespace tolera {
namespace {

class StandingOutReader final : public TensorReader {
 public:
  StandingOutReader(const RowSources& sources, const NoiseQuestion& question, const NoiseModel& model)
      : TensorReader({sources.parts() == 2 ? DType::kC128 : DType::kF64, sources.shape()}),
        sources_(sources),
        question_(question),
        model_(model),
        limits_(score_limits(model, question).elements) {}

  View read(const Box& box, Scratch& scratch) const override {
    RowReader reader(sources_);
    const cpu::RowValues values = reader.read(box);
    auto* const out = reinterpret_cast<double*>(scratch.reserve(values.size * sizeof(double)));
    const int parts = sources_.parts();
    const int64_t run = run_of(box);
    Columns columns{column_array<double>(std::min(run, model_.grid.width()) * parts), {}};
    columns.counts = columns.squares;
    const int64_t start = offset_of(box.origin, layout().strides);
    for (int64_t done = 0; done * parts < values.size;) {
      const int64_t position = start + offset_of(unravel(done, box.extent), layout().strides);
      const int64_t row = model_.grid.row_of(position);
      const Stretch stretch = model_.grid.at(row);
      const int64_t size = std::min(run - done % run, stretch.begin + stretch.size - position);
      const int64_t column = (position - stretch.begin) * parts;
      choose(slice(values, done * parts, size * parts), row, column, columns, out + done * parts);
      done += size;
    }
    return {out, layout().dtype, box.extent};
  }

 private:
  struct Columns {
    std::vector<double> squares;
    std::vector<double> counts;
  };

  // How many elements of the box follow each other in the tensor.
  int64_t run_of(const Box& box) const {
    int64_t run = 1;
    for (int axis = box.extent.size() - 1; axis >= 0; --axis) {
      run *= box.extent[axis];
      if (box.extent[axis] < layout().shape[axis]) break;
    }
    return run;
  }

  void choose(const cpu::RowValues& values, int64_t row, int64_t column, Columns& columns, double* out) const {
    std::vector<double>& squares = columns.squares;
    std::fill_n(squares.begin(), values.size, 0.0);
    cpu::noise_kernels<double>().score({values, model_.precision}, model_.level_of(row, {.fill = INFINITY}),
                                       model_.columns_from(column), limits_, {squares.data(), columns.counts.data()});
    for (int64_t i = 0; i < values.size; ++i) {
      const bool is_special = !std::isfinite(values.actual[i] - values.expected[i]) &&
                              Specials::at(values, i, model_.precision, question_.equal_nan).mismatches > 0;
      const bool stands_out = is_special || squares[i] > limits_.standing_out * limits_.standing_out;
      out[i] = stands_out ? values.actual[i] : values.expected[i];
    }
  }

  const RowSources& sources_;
  const NoiseQuestion& question_;
  const NoiseModel& model_;
  cpu::NoiseLimits limits_;
};

}  // namespace

std::unique_ptr<TensorReader> standing_out(const RowSources& sources, const NoiseQuestion& question,
                                           const Noise& noise) {
  return std::make_unique<StandingOutReader>(sources, question, noise.model);
}

}  // namespace tolera
