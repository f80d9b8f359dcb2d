#include "compare/verdict/encoding_noise.h"

#include <algorithm>
#include <cmath>

#include "compare/verdict/judge.h"
#include "core/layout.h"
#include "core/text.h"
#include "cpu/comparison/tallier.h"
#include "cpu/staging.h"

namespace tolera {
namespace {

// What is widened to f32 at a time stays in the first-level cache.
constexpr int64_t kElementsAtOnce = 4096;

// Calls `visit` with the offset in the box, and the stretch in the tensor, of each of the box's rows.
template <class Visit>
void for_each_row(const Box& box, const Dims& shape, const Visit& visit) {
  const int64_t width = shape.empty() ? 1 : box.extent.back();
  const Dims strides = dense_strides(shape);
  const int64_t start = offset_of(box.origin, strides);
  const bool is_one_run = is_dense(box.extent, strides);
  for (int64_t done = 0, count = element_count(box.extent); done < count; done += width) {
    visit(done, Stretch{start + (is_one_run ? done : offset_of(unravel(done, box.extent), strides)), width});
  }
}

class BoxMeter {
 public:
  BoxMeter(const RowSources& sources, const EncodingRule& rule, double slack)
      : sources_(sources), is_of_actual_(rule.is_of_actual), meter_(rule, slack) {}

  void add(const Scan::Cursor& cursor) {
    const Box& box = cursor.box();
    const View& decoded = is_of_actual_ ? cursor.actual() : cursor.expected();
    const View& truth = is_of_actual_ ? cursor.expected() : cursor.actual();
    Dims tile = Dims::filled(box.extent.size(), 1);
    for (int axis = tile.size() - 1; axis >= 0; --axis) {
      const int64_t room = axis + 1 == tile.size() ? INT64_MAX : kElementsAtOnce / element_count(tile);
      tile[axis] = std::clamp<int64_t>(room, 1, box.extent[axis]);
    }
    cpu::InputStage decoded_stage(decoded, DType::kF32, DType::kF32);
    cpu::InputStage true_stage(truth, DType::kF32, DType::kF32);
    const Tiling tiles(box.extent, tile);
    for (int64_t number = 0; number < tiles.count(); ++number) {
      Box part = tiles.at(number);
      const auto* const true_values = static_cast<const float*>(true_stage.fetch(part));
      const auto* values = static_cast<const float*>(decoded_stage.fetch(part));
      for (int axis = 0; axis < tile.size(); ++axis) part.origin[axis] += box.origin[axis];
      if (sources_.mask != nullptr) values = right_where_masked(values, true_values, part);
      for_each_row(part, sources_.shape(),
                   [&](int64_t offset, const Stretch& row) { meter_.add(values + offset, true_values + offset, row); });
    }
  }

  EncodingNoise take() { return meter_.take(); }

 private:
  // Values that are left out have still set their group's scale.
  const float* right_where_masked(const float* decoded, const float* truth, const Box& part) {
    cpu::InputStage stage(sources_.mask->read(part, mask_scratch_), DType::kBool, DType::kBool);
    const auto* const kept =
        static_cast<const uint8_t*>(stage.fetch({Dims::filled(part.extent.size(), 0), part.extent}));
    unmasked_.resize(element_count(part.extent));
    for (size_t i = 0; i < unmasked_.size(); ++i) unmasked_[i] = kept[i] != 0 ? decoded[i] : truth[i];
    return unmasked_.data();
  }

  const RowSources& sources_;
  bool is_of_actual_;
  EncodingMeter meter_;
  Scratch mask_scratch_;
  std::vector<float> unmasked_;
};

class FaultsReader final : public TensorReader {
 public:
  FaultsReader(const RowSources& sources, const std::vector<Stretch>& faults)
      : TensorReader({DType::kF64, sources.shape()}), sources_(sources), faults_(faults) {}

  View read(const Box& box, Scratch& scratch) const override {
    RowReader reader(sources_);
    const cpu::RowValues values = reader.read(box);
    auto* const out = reinterpret_cast<double*>(scratch.reserve(values.size * sizeof(double)));
    std::copy_n(values.expected, values.size, out);
    for_each_row(box, sources_.shape(), [&](int64_t offset, const Stretch& row) {
      const auto lies_before = [&](const Stretch& fault) { return fault.begin + fault.size <= row.begin; };
      auto fault = std::partition_point(faults_.begin(), faults_.end(), lies_before);
      for (; fault != faults_.end() && fault->begin < row.begin + row.size; ++fault) {
        const int64_t begin = offset + std::max<int64_t>(fault->begin - row.begin, 0);
        const int64_t end = offset + std::min(fault->begin + fault->size - row.begin, row.size);
        std::copy(values.actual + begin, values.actual + end, out + begin);
      }
    });
    return {out, DType::kF64, box.extent};
  }

 private:
  const RowSources& sources_;
  const std::vector<Stretch>& faults_;
};

}  // namespace

EncodedPass measure_encoding(const RowSources& sources, const EncodingRule& rule, const Criterion& criterion,
                             double slack, const Progress& progress) {
  const Scan scan(sources.actual, sources.expected, rule.encoding->block);
  std::vector<EncodedPass> chunks(scan.chunk_count());
  scan.share(
      [&](Scan::Cursor& cursor) {
        cpu::Tallier tallier(sources.actual.layout().dtype, sources.expected.layout().dtype, sources.shape(),
                             criterion);
        BoxMeter meter(sources, rule, slack);
        while (cursor.next_chunk()) {
          while (cursor.next_box()) {
            tallier.add(cursor.actual(), cursor.expected(), cursor.box().origin);
            meter.add(cursor);
          }
          chunks[cursor.chunk()] = {meter.take(), tallier.take()};
        }
      },
      progress);
  EncodedPass total;
  for (const EncodedPass& chunk : chunks) {
    total.noise.merge(chunk.noise);
    total.tally.merge(chunk.tally);
  }
  std::ranges::sort(total.noise.faults, {}, &Stretch::begin);
  return total;
}

std::vector<Gate> encoding_gates(const EncodingNoise& noise, const EncodingRule& rule, const Dims& shape,
                                 double slack) {
  const Encoding& encoding = *rule.encoding;
  const auto place = [&](const Stretch& stretch) { return unravel(stretch.begin, shape); };
  if (!encoding.has_scales()) {
    return {at_most("element", noise.group.value, slack,
                    fmt::format("at {}, the error is {:.3g} times what rounding to {} allows", place(noise.group.at),
                                noise.group.value, encoding.name))};
  }
  const auto times_noise = [&](const char* name, const std::string& where, double value, double limit) {
    return at_most(name, value, limit,
                   fmt::format("{}the error is {:.3g} times the noise of {}", where, value, encoding.name));
  };
  const auto unrelated = static_cast<double>(noise.unrelated_rows);
  const std::string others = unrelated > 1 ? fmt::format(", and so are {} more", noise.unrelated_rows - 1) : "";
  return {times_noise("whole", "", noise.errors == 0 ? 0 : std::sqrt(noise.errors / noise.noise),
                      encoding_limit(encoding, element_count(shape), slack)),
          {"unrelated_rows", unrelated, 0, unrelated == 0,
           fmt::format("the row at {} is unrelated to the other side's{}", place(noise.first_unrelated), others)},
          times_noise("block", fmt::format("in the {} values at {}, ", encoding.group, place(noise.group.at)),
                      noise.group.value, encoding_limit(encoding, 1, slack)),
          times_noise("row", fmt::format("in the row at {}, ", place(noise.row.at)), noise.row.value, noise.row.limit)};
}

std::unique_ptr<TensorReader> with_faults_only(const RowSources& sources, const std::vector<Stretch>& faults) {
  return std::make_unique<FaultsReader>(sources, faults);
}

}  // namespace tolera
