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
        model_(model) {}

  View read(const Box& box, Scratch& scratch) const override {
    RowReader reader(sources_);
    const cpu::RowValues values = reader.read(box);
    auto* const out = reinterpret_cast<double*>(scratch.reserve(values.size * sizeof(double)));
    NoiseRowBuffer buffer(model_.precision);
    const int parts = sources_.parts();
    const int64_t run = box.extent.empty() ? 1 : box.extent.back();
    const int64_t start = offset_of(box.origin, layout().strides);
    for (int64_t done = 0; done * parts < values.size;) {
      const int64_t position = start + offset_of(unravel(done, box.extent), layout().strides);
      const int64_t row = model_.grid.row_of(position);
      const Stretch stretch = model_.grid.at(row);
      const int64_t size = std::min(run - done % run, stretch.begin + stretch.size - position);
      const int64_t column = (position - stretch.begin) * parts;
      choose(slice(values, done * parts, size * parts), row, column, buffer, out + done * parts);
      done += size;
    }
    return {out, layout().dtype, box.extent};
  }

 private:
  void choose(const cpu::RowValues& values, int64_t row, int64_t column, NoiseRowBuffer& buffer, double* out) const {
    const bool all_finite = buffer.load(values);
    std::vector<double> squares = column_array(values.size);
    std::vector<double> counts = column_array(values.size);
    const cpu::NoiseLimits limits = score_limits(model_, question_).elements;
    cpu::noise_kernels().score(buffer.row(), model_.level_of(row, {.fill = INFINITY}), model_.columns_from(column),
                               limits, {squares.data(), counts.data()});
    for (int64_t i = 0; i < values.size; ++i) {
      const bool is_special = !all_finite && Specials::at(values, i, model_.precision, question_.equal_nan).mismatches;
      const bool stands_out = is_special || squares[i] > limits.standing_out * limits.standing_out;
      out[i] = stands_out ? values.actual[i] : values.expected[i];
    }
  }

  const RowSources& sources_;
  const NoiseQuestion& question_;
  const NoiseModel& model_;
};

}  // namespace

std::unique_ptr<TensorReader> standing_out(const RowSources& sources, const NoiseQuestion& question,
                                           const Noise& noise) {
  return std::make_unique<StandingOutReader>(sources, question, noise.model);
}

}  // namespace tolera
