#include "cuda/comparison/tally.h"

#include "core/layout.h"
#include "core/number.h"
#include "cuda/comparison/device_tally.h"
#include "cuda/gpu.h"
#include "plan/plan.h"

namespace tolera::cuda {
namespace {

constexpr int kMostTallyBlocks = 1024;
// The dense pass covers this many elements, and then 32 times as many with each launch. In data without a trend, a
// launch then meets only about 32 elements that beat a record of those before it.
constexpr int64_t kFirstRound = int64_t{1} << 20;
constexpr int64_t kRoundGrowth = 32;

Rule rule_for(const Criterion& criterion, DType actual, DType expected) {
  const bool by_ulp = criterion.kind == Criterion::Kind::kUlp;
  const bool has_wide_integers = !(DTypeSet{actual, expected} & DTypeSet{DType::kI64, DType::kU64}).empty();
  return {.criterion = criterion,
          .grid = coarser_float(actual, expected),
          // A value is the rounding of another just when the two are no step apart on its own grid.
          .verdict_grid = coarser_float(actual, by_ulp ? expected : actual),
          .allowed_steps = ops::exact(by_ulp ? criterion.max_ulp : 0).real,
          .imag_must_be_zero = !by_ulp && !is_complex(actual),
          .largest_plain = has_wide_integers ? 0x1p52 : ops::kLargestPlain};
}

Screen screen_for(const Rule& rule) {
  const Criterion& criterion = rule.criterion;
  Screen screen{rounded_down(std::min<double>(criterion.rtol, FLT_MAX) * (1 - 8.0 * FLT_EPSILON)), INFINITY, INFINITY,
                UINT32_MAX};
  if (criterion.kind == Criterion::Kind::kTolerance) {
    screen.excess = rounded_down(criterion.atol);
  } else if (rule.verdict_grid == rule.grid) {
    screen.steps = static_cast<uint32_t>(std::min<double>(rule.allowed_steps.hi, UINT32_MAX));
  } else {
    screen.gap = 0;
  }
  return screen;
}

// In the order in which `actual` lies in memory.
Axes<3> axes_of(const View& actual, const View& expected) {
  plan::Step step{.shape = actual.shape,
                  .inputs = {{.strides = actual.strides}, {.strides = expected.strides}},
                  .output = {.strides = dense_strides(actual.shape)}};
  plan::simplify_axes(step, step.inputs[0]);
  Axes<3> axes{};
  for (int axis = 0; axis < step.shape.size(); ++axis) {
    axes.add(step.shape[axis], {step.inputs[0].strides[axis], step.inputs[1].strides[axis], step.output.strides[axis]});
  }
  return axes;
}

long double real_of(double value) { return value; }
long double real_of(ops::DoubleDouble value) { return static_cast<long double>(value.hi) + value.lo; }
long double real_of(ops::Magnitude value) { return std::ldexp(real_of(value.mantissa), value.exponent); }
template <class Real>
long double real_of(const Best<Real>& best) {
  return real_of(best.value);
}

ops::Exact exact_of(const Number& number) {
  return std::visit(
      []<class T>(T value) {
        if constexpr (std::is_same_v<T, std::complex<double>>) {
          return ops::exact(C128{value.real(), value.imag()});
        } else {
          return ops::exact(value);
        }
      },
      number);
}

class Pass {
 public:
  Pass(const View& actual, const View& expected, const Criterion& criterion, Queue queue)
      : actual_(actual),
        expected_(expected),
        queue_(queue),
        scratch_(borrow_scratch(queue.gpu, (kMostTallyBlocks + 1) * sizeof(WideTally))),
        args_{axes_of(actual, expected), plain_access(actual.data, actual.dtype),
              plain_access(expected.data, expected.dtype), rule_for(criterion, actual.dtype, expected.dtype),
              scratch_.get()} {}

  tally::Tally run() const {
    if (!is_complex(actual_.dtype) && !is_complex(expected_.dtype)) {
      const Launch<DenseTallyArgs> dense = dense_kernel();
      const PlainTally plain = dense != nullptr ? fold_dense(dense) : fold<PlainTally>(kernels_.plain_tally);
      if (!plain.incomplete) return tally_of(plain);
    }
    const auto wide = fold<WideTally>(kernels_.wide_tally);
    tally::Tally tally = tally_of(wide);
    measure_again(wide.max_excess.position, tally);
    return tally;
  }

 private:
  Launch<DenseTallyArgs> dense_kernel() const {
    if (!is_dense(actual_.shape, actual_.strides) || !is_dense(expected_.shape, expected_.strides) ||
        !is_packet_aligned(actual_.data) || !is_packet_aligned(expected_.data)) {
      return nullptr;
    }
    for (const DenseTallyKernel& kernel : kernels_.dense_tally) {
      if (kernel.actual == actual_.dtype && kernel.expected == expected_.dtype) return kernel.launch;
    }
    return nullptr;
  }

  template <class T>
  T fetch(const void* address) const {
    T value;
    queue_.copy(&value, address, sizeof(T));
    queue_.synchronize();
    return value;
  }

  template <class Total>
  Total fold(const PairKernel& kernel) const {
    const int blocks = blocks_for(args_.axes.elements, kMostTallyBlocks);
    check(kernel.fold(args_, blocks, queue_.stream), "launch a kernel");
    check(kernel.merge({args_.totals, blocks, args_.totals}, 1, queue_.stream), "launch a kernel");
    return fetch<Total>(args_.totals);
  }

  // The figures so far lie just before those of the blocks.
  PlainTally fold_dense(Launch<DenseTallyArgs> launch) const {
    auto* const so_far = static_cast<PlainTally*>(scratch_.get());
    const int64_t elements = args_.axes.elements;
    DenseTallyArgs args{actual_.data, expected_.data, 0, 0, args_.rule, screen_for(args_.rule), nullptr, so_far + 1};
    for (; args.begin < elements; args.begin = args.end, args.before = so_far) {
      args.end = std::min(elements, std::max(kFirstRound, args.begin * kRoundGrowth));
      const int blocks =
          blocks_for((args.end - args.begin) / (kPacketBytes / size_of(actual_.dtype)), kMostTallyBlocks);
      check(launch(args, blocks, queue_.stream), "launch a kernel");
      const MergeArgs merge =
          args.before == nullptr ? MergeArgs{args.totals, blocks, so_far} : MergeArgs{so_far, blocks + 1, so_far};
      check(kernels_.plain_tally.merge(merge, 1, queue_.stream), "launch a kernel");
    }
    return fetch<PlainTally>(so_far);
  }

  Number number_at(const View& view, int64_t position) const {
    const int size = size_of(view.dtype);
    const int64_t offset = offset_of(unravel(position, view.shape), view.strides);
    Value value;
    queue_.copy(&value, static_cast<const std::byte*>(view.data) + offset * size, size);
    queue_.synchronize();
    return load_number(view.dtype, &value);
  }

  tally::Sample sample_at(int64_t position) const {
    return {position, number_at(actual_, position), number_at(expected_, position)};
  }

  static void convert(int64_t& count, int64_t found) { count = found; }
  template <class Real>
  static void convert(long double& real, const Real& found) {
    real = real_of(found);
  }
  template <class Real>
  void convert(tally::Record& record, const Best<Real>& found) const {
    if (found.position != kNowhere) record = {real_of(found), sample_at(found.position)};
  }

  template <class Real>
  tally::Tally tally_of(const DeviceTally<Real>& figures) const {
    tally::Tally tally;
    tally::for_each_figure([this](auto& own, const auto& found) { this->convert(own, found); }, tally, figures);
    tally.elements = args_.axes.elements;
    if (figures.mismatches == 0) return tally;
    const auto first = fold<FirstPositions>(kernels_.first_mismatches);
    for (const int64_t position : first.positions) {
      if (position != kNowhere) tally.first.push_back(sample_at(position));
    }
    return tally;
  }

  // Gives the records of a wide pass the very digits that the CPU would.
  void measure_again(int64_t excess_position, tally::Tally& tally) const {
    const auto gap_at = [](const tally::Sample& at) { return exact_gap(exact_of(at.actual), exact_of(at.expected)); };
    if (tally.max_gap.exists()) tally.max_gap.value = gap_at(tally.max_gap.at);
    if (const tally::Sample& at = tally.max_ratio.at; tally.max_ratio.exists()) {
      tally.max_ratio.value = ops::exact_ratio(gap_at(at), exact_size(exact_of(at.expected)));
    }
    if (excess_position == kNowhere) return;
    const tally::Sample at = sample_at(excess_position);
    tally.max_excess =
        std::max(exact_excess(exact_of(at.actual), exact_of(at.expected), args_.rule.criterion.rtol), 0.0L);
  }

  const Kernels& kernels_ = driver().kernels();
  const View& actual_;
  const View& expected_;
  Queue queue_;
  Buffer scratch_;
  PairArgs args_;
};

}  // namespace

tally::Tally tally_pair(const GpuView& actual, const GpuView& expected, const Criterion& criterion) {
  if (actual.gpu != expected.gpu) {
    fail(ErrorKind::kValue, "actual is on GPU {} and expected on GPU {}: move one of them first", actual.gpu,
         expected.gpu);
  }
  if (element_count(actual.view.shape) == 0) return {};
  const Queue queue{actual.gpu, actual.stream};
  const OnGpu current(queue.gpu);
  queue.require_reachable("actual", actual.view.data);
  queue.require_reachable("expected", expected.view.data);
  if (expected.stream != actual.stream) Queue{expected.gpu, expected.stream}.synchronize();
  return Pass(actual.view, expected.view, criterion, queue).run();
}

tally::Runs measure_runs(const GpuView& values, Dims axes, double tiny) {
  const View& view = values.view;
  const Queue queue{values.gpu, values.stream};
  const OnGpu current(queue.gpu);
  const Kernels& kernels = driver().kernels();
  axes.push_back(view.shape.size() - 1);
  const Buffer scratch = borrow_scratch(queue.gpu, 2 * axes.size() * kMostTallyBlocks * sizeof(tally::Runs));
  auto* const totals = static_cast<tally::Runs*>(scratch.get());
  int blocks = 0;
  for (const int64_t axis : axes) {
    const int64_t size = view.shape[axis], stride = view.strides[axis], length = std::min(size, tally::kRunLength);
    const auto add_runs = [&](int64_t first, int64_t count) {
      const auto* const start = static_cast<const std::byte*>(view.data) + first * stride * size_of(view.dtype);
      RunArgs args{{}, plain_access(start, view.dtype), length, stride, axis == axes.back(), tiny, totals + blocks};
      for (int own = 0; own < view.shape.size(); ++own) {
        args.axes.add(own == axis ? count : view.shape[own], {own == axis ? length * stride : view.strides[own]});
      }
      const int launched = blocks_for(args.axes.elements, kMostTallyBlocks);
      check(kernels.fold_runs(args, launched, queue.stream), "launch a kernel");
      blocks += launched;
    };
    add_runs(0, size / length);
    if (size % length > 0) add_runs(size - length, 1);
  }
  check(kernels.merge_runs({totals, blocks, totals}, 1, queue.stream), "launch a kernel");
  tally::Runs runs;
  queue.copy(&runs, totals, sizeof runs);
  queue.synchronize();
  return runs;
}

}  // namespace tolera::cuda
