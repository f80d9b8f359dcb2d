#include "compare/calibration/find_factors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "compare/calibration/channel_fit.h"
#include "compare/calibration/module_names.h"
#include "compare/calibration/rescaled.h"
#include "compare/views/sample.h"
#include "core/dtypes.h"
#include "core/layout.h"
#include "cpu/schedule.h"

namespace tolera::calibration {
namespace {

// Limits that keep a sample, and the factors of a block, to some megabytes.
constexpr int64_t kMostChannels = 1 << 16;
constexpr int64_t kMostRows = 1 << 21;

// With more, a weight has little in common with its original.
constexpr double kMostMisfit = 0.5;
// Twice what a free factor for each column gains on a sample that needs none.
constexpr double kGainByChance = 0.03;
// A weight is said to have factors if free ones take away this share of its misfit.
constexpr double kLeastGain = 0.25;
// Two fits of one factor contradict each other beyond this ratio and so many standard errors. Clipping halves a column
// at most.
constexpr double kLeastContradiction = 1.7;
constexpr double kStandardErrorsOfFactor = 6;
// No clipping changes the median channel by so much.
constexpr double kLeastFactor = 0.05;
// A row that fits so many times worse than the usual one has a fault, which spoils its factor.
constexpr double kMostErrorOfFactor = 2.5;
constexpr double kLeastCommonFactor = 0.15;
// Beyond this median factor, a weight has lost its scales.
constexpr double kMostUsualFactor = 16;
// A layer's bias shows how far clipping has shrunk the fitted factors of its rows.
constexpr double kNoiseOfFittedBias = 0.02;
constexpr int64_t kLeastHead = 8;

double median_of(std::span<const float> values) { return quantile_of({values.begin(), values.end()}, 0.5); }

bool is_usable(double factor) {
  return factor != 0 && std::isfinite(static_cast<float>(factor)) && std::isfinite(static_cast<float>(1 / factor));
}

bool contradicts(double factor, double fitted, double error) {
  const double room = kStandardErrorsOfFactor * error;
  if (factor < 0) return contradicts(-factor, -fitted, error);
  return fitted - room > factor * kLeastContradiction || fitted + room < factor / kLeastContradiction;
}

// Whether the median channel differs from what it should be, by more than its noise.
bool has_factors(const Fitted& fitted, std::span<const float> given = {}) {
  std::vector<double> excesses(fitted.factors.size());
  for (size_t i = 0; i < excesses.size(); ++i) {
    const double own = given.empty() ? 1 : given[i];
    const double excess =
        std::fabs(fitted.factors[i] - own) / std::max(kLeastFactor * std::fabs(own), 2.0 * fitted.errors[i]);
    excesses[i] = std::isnan(excess) ? 0 : excess;
  }
  return quantile_of(std::move(excesses), 0.5) > 1;
}

void multiply(Fitted& fitted, double factor) {
  for (std::vector<float>* const figures : {&fitted.factors, &fitted.errors}) {
    for (float& figure : *figures) figure *= static_cast<float>(factor);
  }
}

Factors shared(std::vector<float> factors) { return std::make_shared<const std::vector<float>>(std::move(factors)); }

std::span<const float> span_of(const Factors& factors) { return factors ? *factors : std::span<const float>(); }

TensorSource source_of_values(const TensorSource& like, std::vector<double> values) {
  const auto kept = std::make_shared<const std::vector<double>>(std::move(values));
  const auto open = [kept](const Dims& shape) {
    return std::make_unique<ViewReader>(View(kept->data(), DType::kF64, shape));
  };
  return {
      .name = like.name, .pairing_name = like.pairing_name, .dtype = DType::kF64, .shape = like.shape, .open = open};
}

// A vector that has changed, read as a norm that multiplies by `offset` plus its values. Gemma's offset is 1.
struct Norm {
  size_t member;
  double offset;
  std::vector<double> values, originals;
  std::vector<float> factors;  // that its readers need; 1 where it cannot tell
  double epsilon;
};

struct Weight {
  size_t member;
  const Norm* norm = nullptr;
  Factors columns{}, rows{};
  double noise = 0;
  std::optional<size_t> source{}, sink{};  // the weights with which it shares its columns' and its rows' factors
  Fitted free_columns{};                   // of its sample
  bool is_broken = false;                  // no factors make it right
  double usual_row = 1;                    // the factor that its rows have beside `free_columns`
  double misfit = 0;                       // with its norm
  bool is_sure = false;                    // free factors would fit no better than its norm's
};

// For each column of a layer, the row of the layer before it that feeds it: the last rows of a fused weight, or under
// grouped attention those of each head several times.
struct Feed {
  int64_t rows, columns, head;

  int64_t row_of(int64_t column) const {
    return rows >= columns ? rows - columns + column : column / (head * (columns / rows)) * head + column % head;
  }
};

std::vector<Feed> feeds_between(const Dims& source, const Dims& sink) {
  const int64_t rows = source.end()[-2], columns = sink.back();
  if (source.size() != sink.size() || (source.size() == 3 && source[0] != sink[0])) return {};
  if (rows % columns == 0 && rows <= 3 * columns) return {{rows, columns, 0}};
  std::vector<Feed> feeds;
  for (int64_t head = kLeastHead; columns % rows == 0 && head <= rows; ++head) {
    if (rows % head == 0) feeds.push_back({rows, columns, head});
  }
  return feeds;
}

class Search {
 public:
  Search(std::span<const Member> members, const Progress& progress)
      : members_(members), progress_(progress), findings_(members.size()) {
    for (size_t i = 0; i < members.size(); ++i) add(i);
  }

  std::vector<Finding> run() && {
    for_each_weight([&](Weight& weight) { choose_norm(weight); });
    for (const Norm& norm : norms_) settle(norm);
    std::map<std::string_view, std::vector<Weight*>> by_parent;
    for (Weight& weight : weights_) by_parent[parent_of(name_of(weight.member))].push_back(&weight);
    std::vector<const std::vector<Weight*>*> modules;
    std::vector<int64_t> elements;
    for (const auto& [parent, siblings] : by_parent) {
      modules.push_back(&siblings);
      elements.push_back(element_count(shape_of(*siblings.front())));
    }
    cpu::for_each_tensor(elements, [&](size_t i) {
      for (Weight* sink : *modules[i]) link_to_source(*sink, *modules[i]);
    });
    for (const Norm& norm : norms_) {
      std::vector<size_t>& readers = findings_[norm.member].readers;
      for (const Weight& weight : weights_) {
        if (weight.norm == &norm && weight.columns) readers.push_back(weight.member);
      }
    }
    for (const Norm& norm : norms_) {
      if (findings_[norm.member].readers.empty()) findings_[norm.member] = {};
    }
    for_each_weight([&](Weight& weight) { conclude(weight); });
    return std::move(findings_);
  }

 private:
  const std::string& name_of(size_t member) const { return members_[member].calibrated.name; }
  const Dims& shape_of(const Weight& weight) const { return members_[weight.member].original.shape; }
  RowSample sample_of(const Weight& weight) const {
    if (progress_) progress_(0);
    return {members_[weight.member].calibrated, members_[weight.member].original};
  }
  void for_each_weight(const std::function<void(Weight&)>& work) {
    std::vector<int64_t> elements;
    for (const Weight& weight : weights_) elements.push_back(element_count(shape_of(weight)));
    cpu::for_each_tensor(elements, [&](size_t i) { work(weights_[i]); });
  }

  void add(size_t number) {
    const Member& member = members_[number];
    const Dims& shape = member.original.shape;
    const auto is_float = [](const TensorSource& side) { return !is_integral(side.dtype) && !is_complex(side.dtype); };
    if (shape.empty() || shape.size() > 3 || element_count(shape) == 0 || shape.back() > kMostChannels) return;
    if (!is_float(member.calibrated) || !is_float(member.original)) return;
    if (shape.size() > 1) {
      weights_.push_back({number});
    } else if (is_bias(name_of(number))) {
      biases_[module_of(name_of(number))] = number;
    } else if (!member.has_passed) {
      add_norms(number);
    }
  }

  void add_norms(size_t number) {
    const Member& member = members_[number];
    const Dims& shape = member.original.shape;
    const auto values_of = [&](const TensorSource& side) { return values_in(*side.open(shape), {{0}, shape}); };
    const double epsilon = epsilon_of(*coarser_float(member.calibrated.dtype, member.original.dtype));
    Norm norm{number, 0, values_of(member.calibrated), values_of(member.original), {}, epsilon};
    for (const double offset : {0, 1}) {
      norm.offset = offset;
      norm.factors.clear();
      for (size_t i = 0; i < norm.values.size(); ++i) {
        const double factor = (norm.originals[i] + offset) / (norm.values[i] + offset);
        norm.factors.push_back(is_usable(factor) ? static_cast<float>(factor) : 1);
      }
      norms_.push_back(norm);
    }
  }

  // The median column decides, so that one wrong factor is blamed on its own tensor.
  static bool explains(const RowSample& sample, std::span<const float> columns) {
    const RowSample::Trial trial = sample.trial_of(columns);
    return trial.misfit <= kMostMisfit && sample.is_better(trial.misfit, sample.trial_of({}).misfit) &&
           !has_factors(sample.fit_columns(trial), columns);
  }

  void choose_norm(Weight& weight) const {
    const RowSample sample = sample_of(weight);
    const RowSample::Trial plain = sample.trial_of({});
    RowSample::Trial best = plain;
    for (const Norm& norm : norms_) {
      if (std::ssize(norm.factors) != shape_of(weight).back()) continue;
      RowSample::Trial trial = sample.trial_of(norm.factors);
      if (trial.misfit >= best.misfit) continue;
      best = std::move(trial);
      weight.norm = &norm;
    }
    if (weight.norm != nullptr && !explains(sample, weight.norm->factors)) weight.norm = nullptr;
    weight.misfit = weight.norm != nullptr ? best.misfit : plain.misfit;
    // Factors that the columns lack have spoilt those of the rows, so these are fitted again.
    if (weight.norm == nullptr) best = sample.trial_of(sample.fit_columns(plain).factors);
    weight.free_columns = sample.fit_columns(best);
    const double free = sample.trial_of(weight.free_columns.factors).misfit;
    weight.is_sure = weight.norm != nullptr && weight.misfit - free <= kGainByChance * free;
    const double usual = weight.usual_row = std::fabs(median_of(best.rows.factors));
    weight.is_broken = !(free <= kMostMisfit) || usual > kMostUsualFactor || usual < 1 / kMostUsualFactor;
  }

  // Where all its readers contradict a norm, it is the norm that is wrong, and its truth is what they need.
  void settle(const Norm& norm) {
    std::vector<Weight*> readers;
    for (Weight& weight : weights_) {
      if (weight.norm == &norm) readers.push_back(&weight);
    }
    Finding& finding = findings_[norm.member];
    // A norm has one offset. Readers that chose the other are judged by this one.
    if (readers.empty() || finding.truth) return;
    if (std::ranges::any_of(readers, &Weight::is_sure)) std::erase_if(readers, [](auto* own) { return !own->is_sure; });
    std::vector<float> factors = norm.factors;
    std::vector<double> truth = norm.values;
    for (size_t i = 0; i < factors.size(); ++i) {
      const auto error_of = [&](const Weight* reader) { return reader->free_columns.errors[i]; };
      const float fitted = (*std::ranges::min_element(readers, {}, error_of))->free_columns.factors[i];
      const double value = norm.values[i] + norm.offset, original = norm.originals[i] + norm.offset;
      const auto objects = [&](const Weight* reader) {
        const float own = reader->free_columns.factors[i];
        return contradicts(factors[i], own, error_of(reader)) && contradicts(own, 0, error_of(reader));
      };
      if (!is_usable(original / value) || std::ranges::all_of(readers, objects)) {
        if (is_usable(fitted)) factors[i] = fitted;
        truth[i] = original / factors[i] - norm.offset;
      } else if (const double room = norm.epsilon / 2 * std::fabs(norm.values[i] / value); room > norm.epsilon) {
        // Near -1, the rounding of a norm with an offset leaves little of its factor.
        const double ratio = std::clamp<double>(fitted / factors[i], 1 - room, 1 + room);
        if (is_usable(ratio)) factors[i] *= static_cast<float>(ratio);
      }
    }

    const Factors columns = shared(std::move(factors));
    // The norm and the weight were each rounded once more, perhaps in f16.
    const double noise = std::max(norm.epsilon, epsilon_of(DType::kF16)) / 2;
    const std::string& name = name_of(norm.member);
    for (Weight& weight : weights_) {
      const Dims& shape = shape_of(weight);
      const auto is_beside = [&](const Weight* reader) {
        return reads_the_same(name, name_of(reader->member), name_of(weight.member), shape.end()[-2] == shape.back());
      };
      const bool has_chosen = weight.norm != nullptr && weight.norm->member == norm.member;
      const bool could_read = weight.norm == nullptr && shape.back() == std::ssize(*columns);
      if (!has_chosen && !(could_read && std::ranges::any_of(readers, is_beside))) continue;
      weight.norm = &norm;
      weight.columns = columns;
      weight.noise = noise;
    }
    finding.truth = source_of_values(members_[norm.member].original, std::move(truth));
    finding.text = fmt::format("{} undoes the factors of the columns of {}",
                               norm.offset == 0 ? "it" : "as 1 + weight, it", name_of(readers.front()->member));
    std::vector<float> inverses = *columns;
    for (float& factor : inverses) factor = 1 / factor;
    rescale_bias(norm.member, shared(std::move(inverses)), noise);
  }

  void rescale_bias(size_t owner, const Factors& factors, double noise) {
    const auto bias = biases_.find(module_of(name_of(owner)));
    if (bias == biases_.end() || members_[bias->second].original.shape.back() != std::ssize(*factors)) return;
    findings_[bias->second] = {rescaled(members_[bias->second].original, nullptr, factors), noise,
                               fmt::format("it was judged with the factors of {}", name_of(owner))};
  }

  static std::vector<float> columns_from(std::span<const float> rows, const Feed& feed, int64_t matrices) {
    std::vector<float> columns(matrices * feed.columns);
    for (int64_t i = 0; i < std::ssize(columns); ++i) {
      const float factor = rows[i / feed.columns * feed.rows + feed.row_of(i % feed.columns)];
      columns[i] = is_usable(factor) ? 1 / factor : 1;
    }
    return columns;
  }

  void link_to_source(Weight& sink, std::span<Weight* const> siblings) {
    // Large activations have the same channels everywhere, so the factors of a norm may resemble those of a layer.
    if (sink.is_sure || sink.sink || (sink.norm != nullptr && sink.is_broken)) return;
    struct Link {
      Weight* source;
      Feed feed;
      Fitted rows;
      RowSample::Trial trial;
      bool is_loose;
    };
    std::optional<RowSample> sample;
    std::optional<Link> best;
    for (Weight* source : siblings) {
      const Member& member = members_[source->member];
      const Dims& shape = shape_of(*source);
      if (source == &sink || source->sink || source->source) continue;
      if (!may_pass_on_factors(member.calibrated.name) || element_count(shape) / shape.back() > kMostRows) continue;
      const std::vector<Feed> feeds = feeds_between(shape, shape_of(sink));
      if (feeds.empty()) continue;
      if (!sample) sample = sample_of(sink);
      // If nothing undoes the source's own columns, it fails. That must not hide the factors of its rows.
      const bool is_loose = !source->columns && !source->is_broken && has_factors(source->free_columns);
      const Fitted rows = fit_rows(member.calibrated, member.original,
                                   is_loose ? source->free_columns.factors : span_of(source->columns), progress_);
      for (const Feed& feed : feeds) {
        RowSample::Trial trial = sample->trial_of(columns_from(rows.factors, feed, 1));
        if (!best || trial.misfit < best->trial.misfit) best = {source, feed, rows, std::move(trial), is_loose};
      }
    }
    if (!best || (sink.norm != nullptr && !(best->trial.misfit < sink.misfit))) return;
    // The rows of the later layer have no factors, so what they share belongs to its columns.
    multiply(sink.free_columns, std::exchange(sink.usual_row, 1));
    // Beside a broken partner a weight keeps its own factors, so that only the partner fails.
    const bool is_source_at_fault = best->source->is_broken && has_factors(sink.free_columns) && !sink.is_broken;
    const bool is_sink_at_fault = sink.is_broken && has_factors(best->rows) && !best->source->is_broken;
    if (!is_source_at_fault && !is_sink_at_fault && !explains(*sample, columns_from(best->rows.factors, best->feed, 1)))
      return;
    if (!sink.is_broken && !is_source_at_fault)
      share_common_factor(sink.free_columns, best->feed, best->is_loose, best->rows);
    link(*best->source, sink, best->feed, best->rows, is_source_at_fault);
  }

  // One of the two may be wrong by a common factor. AWQ's largest factor is the inverse of its least, which tells
  // which.
  static void share_common_factor(Fitted& columns, const Feed& feed, bool is_source_wrong, Fitted& rows) {
    std::vector<float> products, sizes;
    for (int64_t i = 0; i < feed.columns; ++i) {
      const float factor = rows.factors[feed.row_of(i)];
      if (!is_usable(factor * columns.factors[i])) continue;
      products.push_back(factor * columns.factors[i]);
      sizes.push_back(std::fabs(factor));
    }
    const double common = median_of(products);
    if (!(common > 0) || (!is_source_wrong && std::fabs(common - 1) < kLeastCommonFactor)) return;
    const auto [least, largest] = std::ranges::minmax(sizes);
    const double middle = std::log(double{least} * largest) / 2;
    Fitted& wrong = is_source_wrong || std::fabs(middle) > std::fabs(middle - std::log(common)) ? rows : columns;
    multiply(wrong, 1 / common);
  }

  void link(Weight& source, Weight& sink, const Feed& feed, const Fitted& fitted, bool is_source_at_fault) {
    const int64_t matrices = std::ssize(fitted.factors) / feed.rows;
    std::vector<float> rows(fitted.factors.size(), 1), errors;
    for (int64_t i = 0; i < matrices * feed.columns; ++i) {
      const int64_t row = i / feed.columns * feed.rows + feed.row_of(i % feed.columns);
      rows[row] = is_usable(fitted.factors[row]) ? fitted.factors[row] : 1;
      if (std::isfinite(fitted.errors[row])) errors.push_back(fitted.errors[row] / std::fabs(rows[row]));
    }
    // Where the two contradict each other, the one with the less usual factor is wrong.
    const Fitted& columns = sink.free_columns;
    const double usual_error = median_of(errors);
    for (int64_t i = 0; i < feed.columns && !sink.is_broken; ++i) {
      const int64_t row = feed.row_of(i);
      const float own = columns.factors[i];
      if (!is_usable(own)) continue;
      // Relative variances.
      const double of_row = is_usable(fitted.factors[row]) ? std::pow(fitted.errors[row] / rows[row], 2) : INFINITY;
      const double of_column = std::pow(columns.errors[i] / own, 2);
      const bool is_spoilt = of_row > std::max(std::pow(kMostErrorOfFactor * usual_error, 2), of_column);
      const bool is_unusual = rows[row] < 0 || std::fabs(std::log(rows[row])) > std::fabs(std::log(std::fabs(own)));
      const bool is_wrong =
          is_unusual && contradicts(1 / rows[row], own, columns.errors[i]) && contradicts(own, 0, columns.errors[i]);
      if (is_source_at_fault || is_wrong || is_spoilt) {
        rows[row] = 1 / own;
        continue;
      }
      // Where they agree, each counts by its precision. That of a column with a large factor is high.
      const double gap = 1 / (double{own} * rows[row]) - 1;
      if (std::isfinite(of_row) &&
          4 * gap * gap < kStandardErrorsOfFactor * kStandardErrorsOfFactor * (of_row + of_column)) {
        rows[row] *= static_cast<float>(1 + gap * of_row / (of_row + of_column));
      }
    }
    if (is_source_at_fault) {
      errors.resize(feed.columns);
      std::ranges::transform(columns.errors, columns.factors, errors.begin(), [](float error, float factor) {
        return factor != 0 ? std::fabs(error / factor) : INFINITY;
      });
    }
    const double rounding = std::max(epsilon_of(members_[sink.member].original.dtype), epsilon_of(DType::kF16)) / 2;
    sink.noise = std::hypot(std::min(median_of(errors), kLeastFactor), rounding);
    sink.columns = shared(columns_from(rows, feed, matrices));
    sink.source = source.member;
    sink.norm = nullptr;
    source.noise = std::hypot(source.noise, rounding);
    source.rows = shared(std::move(rows));
    source.sink = sink.member;
    rescale_bias(source.member, source.rows, std::hypot(sink.noise, kNoiseOfFittedBias));
  }

  void conclude(const Weight& weight) {
    const Member& member = members_[weight.member];
    Finding& finding = findings_[weight.member];
    if (weight.columns || weight.rows) {
      finding.truth = rescaled(member.original, weight.rows, weight.columns);
      finding.noise = weight.noise;
      std::vector<std::string_view> partners;
      if (weight.columns) partners.push_back(name_of(weight.source ? *weight.source : weight.norm->member));
      if (weight.sink) partners.push_back(name_of(*weight.sink));
      finding.text = fmt::format("it was judged with the factors for each channel that {} {}",
                                 fmt::join(partners, " and "), partners.size() > 1 ? "undo" : "undoes");
    } else if (member.has_passed) {
      return;
    }
    const RowSample sample(member.calibrated, finding.truth.value_or(member.original));
    const RowSample::Trial trial = sample.trial_of({});
    const Fitted columns = sample.fit_columns(trial);
    finding.has_loose_factors = has_factors(trial.rows) || has_factors(columns);
    if (finding.truth || !has_factors(columns) || weight.is_broken) return;
    if (sample.trial_of(columns.factors).misfit > (1 - kLeastGain) * trial.misfit) return;
    finding.text = "its columns have factors, as after AWQ or SmoothQuant, but no norm or layer before it undoes them";
  }

  std::span<const Member> members_;
  const Progress& progress_;
  std::vector<Finding> findings_;
  std::vector<Norm> norms_;
  std::vector<Weight> weights_;
  std::map<std::string_view, size_t> biases_;  // by their modules
};

}  // namespace

std::vector<Finding> find_factors(std::span<const Member> members, const Progress& progress) {
  return Search(members, progress).run();
}

}  // namespace tolera::calibration
