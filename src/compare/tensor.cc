#include "compare/tensor.h"

#include <algorithm>

#include "compare/diagnosis/diagnose.h"
#include "compare/verdict/figures.h"
#include "core/float_mode.h"
#include "cpu/comparison/tallier.h"
#include "cuda/comparison/tally.h"

namespace tolera {
namespace {

// Opens a source when it is first needed, and only once.
class LazyReader {
 public:
  explicit LazyReader(const TensorSource& source) : source_(source) {}
  const TensorSource& source() const { return source_; }
  const TensorReader& get() {
    if (!reader_) reader_ = source_.open(source_.shape);
    return *reader_;
  }

 private:
  const TensorSource& source_;
  std::unique_ptr<TensorReader> reader_;
};

TensorReport conclude(LazyReader& actual, LazyReader& expected, const CompareOptions& options,
                      const std::optional<tally::Tally>& tally, const Progress& progress) {
  TensorReport report{.name = actual.source().name,
                      .actual = {{actual.source().dtype, actual.source().shape}},
                      .expected = {{expected.source().dtype, expected.source().shape}},
                      .criterion = criterion_for(options, actual.source().dtype, expected.source().dtype)};
  report.ok =
      tally && tally->nonfinite_mismatches == 0 && tally->mismatches <= allowed_mismatches(options, tally->elements);
  using Status = TensorReport::Status;
  report.status = report.ok ? Status::kClose : tally ? Status::kDifferent : Status::kShape;
  if (tally) record_figures(*tally, report);
  if (report.ok) report.warnings = warnings_for(*tally, report.criterion);
  if (!report.ok && options.diagnose &&
      std::is_permutation(actual.source().shape.begin(), actual.source().shape.end(), expected.source().shape.begin(),
                          expected.source().shape.end())) {
    const Progress chance_to_cancel = [&](int64_t /*elements*/) { progress(0); };
    report.diagnosis =
        diagnosis::diagnose({actual.get(), expected.get(), report, progress ? chance_to_cancel : nullptr});
  }
  return report;
}

}  // namespace

tally::Tally tally_pair(const TensorReader& actual, const TensorReader& expected, const Criterion& criterion,
                        const Progress& progress) {
  const Scan scan(actual, expected);
  std::vector<tally::Tally> chunks(scan.chunk_count());
  scan.share(
      [&](Scan::Cursor& cursor) {
        cpu::Tallier tallier(actual.layout().dtype, expected.layout().dtype, actual.layout().shape, criterion);
        while (cursor.next_chunk()) {
          while (cursor.next_box()) tallier.add(cursor.actual(), cursor.expected(), cursor.box().origin);
          chunks[cursor.chunk()] = tallier.take();
        }
      },
      progress);
  tally::Tally total;
  for (const tally::Tally& chunk : chunks) total.merge(chunk);
  return total;
}

TensorReport compare_tensor(const TensorSource& actual, const TensorSource& expected, const CompareOptions& options,
                            const Progress& progress) {
  const IeeeFloatMode ieee;
  check_options(options);
  LazyReader actual_reader(actual);
  LazyReader expected_reader(expected);
  std::optional<tally::Tally> tally;
  if (actual.shape == expected.shape && actual.on_gpu && expected.on_gpu) {
    tally = cuda::tally_pair(*actual.on_gpu, *expected.on_gpu, criterion_for(options, actual.dtype, expected.dtype));
    if (progress) progress(tally->elements);
  } else if (actual.shape == expected.shape) {
    const TensorReader& first = actual_reader.get();
    tally = tally_pair(first, expected_reader.get(), criterion_for(options, actual.dtype, expected.dtype), progress);
  }
  return conclude(actual_reader, expected_reader, options, tally, progress);
}

TensorReport report_tensor(const TensorSource& actual, const TensorSource& expected, const CompareOptions& options,
                           const std::optional<tally::Tally>& tally, const Progress& progress) {
  const IeeeFloatMode ieee;
  LazyReader actual_reader(actual);
  LazyReader expected_reader(expected);
  return conclude(actual_reader, expected_reader, options, tally, progress);
}

}  // namespace tolera
