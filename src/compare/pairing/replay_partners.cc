#include "compare/pairing/replay_partners.h"

#include <algorithm>
#include <cfloat>
#include <deque>
#include <unordered_set>

#include "compare/match/sampling.h"
#include "compare/views/sample.h"
#include "core/dtypes.h"

namespace tolera {
namespace {

constexpr int64_t kValuesOfOutput = 1024;
// So much nearer in the plain run, another module's output is what a recorded tensor really stands for.
constexpr double kNearerRival = 4;
// How far the plain run is off before or after a module is the median distance of so many outputs.
constexpr size_t kOutputsAround = 8;
// Rounding piles up slowly, and only a fault makes that distance this many times larger at once.
constexpr double kLeastJump = 4;
// A fault may shrink this much on its way through residual sums.
constexpr double kMostDilution = 100;
// In epsilons: what rounding piles up to in a plain run, below f32 and from f32 on.
constexpr double kDriftOfNarrow = 4;
constexpr double kDriftOfWide = 128;
// This near, a tensor is a partner even if nothing later shows its error.
constexpr double kNearToDrift = 4;
constexpr double kLeastNear = 1e-3;
// From this distance on, values cannot tell which tensor is the faulty partner.
constexpr double kUnrelated = 0.7;

// From 0 for equal values to 2.
double relative_distance(const ReplayPartners::Tensor& a, const ReplayPartners::Tensor& b) {
  return distance(a.fingerprint, b.fingerprint) / std::max({a.fingerprint.size, b.fingerprint.size, DBL_MIN});
}

// At each output, the median of the latest distances. An output that is only handed on counts once.
std::vector<double> running_medians(const std::vector<std::optional<double>>& distances) {
  std::deque<double> latest;
  std::vector<double> medians;
  for (const std::optional<double>& own : distances) {
    if (own && std::ranges::count(latest, *own) == 0) latest.push_back(*own);
    if (latest.size() > kOutputsAround) latest.pop_front();
    medians.push_back(lower_median_of({latest.begin(), latest.end()}));
  }
  return medians;
}

}  // namespace

ReplayPartners::Tensor::Tensor(const TensorSource& source)
    : form({source.shape.begin(), source.shape.end()}, !is_integral(source.dtype)),
      fingerprint(sampled_values(*source.open(source.shape), kValuesOfOutput), 0) {}

ReplayPartners::ReplayPartners(std::vector<Tensor> recorded, std::vector<Tensor> plain_run, std::vector<int64_t> named,
                               double epsilon)
    : recorded_(std::move(recorded)),
      plain_run_(std::move(plain_run)),
      named_(std::move(named)),
      nearest_in_plain_run_(recorded_.size(), INFINITY),
      limits_(plain_run_.size()) {
  const std::unordered_set<int64_t> reserved(named_.begin(), named_.end());
  for (size_t turn = 0; turn < recorded_.size(); ++turn) {
    if (!reserved.contains(static_cast<int64_t>(turn))) turns_[recorded_[turn].form].push_back(turn);
  }
  for (const auto& entry : turns_) {
    const auto values_at = [&](size_t i) { return std::span(recorded_[entry.second[i]].fingerprint.values); };
    indexes_.try_emplace(entry.first, entry.second.size(), values_at, plain_run_.size());
  }
  std::vector<std::vector<Candidate>> candidates;
  candidates.reserve(plain_run_.size());
  for (size_t number = 0; number < plain_run_.size(); ++number) {
    for (const auto& [own, turn] : candidates.emplace_back(candidates_for(number, plain_run_[number]))) {
      nearest_in_plain_run_[turn] = std::min(nearest_in_plain_run_[turn], own);
    }
  }
  set_limits(candidates, epsilon);
}

void ReplayPartners::set_limits(std::span<const std::vector<Candidate>> candidates, double epsilon) {
  std::vector<std::optional<double>> distances(plain_run_.size());
  for (size_t number = 0; number < distances.size(); ++number) {
    const auto nearest = nearest_free(number, candidates[number]);
    if (nearest && plain_run_[number].form.second) distances[number] = nearest->first;
  }
  const std::vector<double> up_to = running_medians(distances);
  const std::vector<double> from_end = running_medians({distances.rbegin(), distances.rend()});
  const double drift = epsilon * (epsilon > FLT_EPSILON ? kDriftOfNarrow : kDriftOfWide);
  near_ = std::max(kNearToDrift * drift, kLeastNear);
  for (size_t number = 0; number < limits_.size(); ++number) {
    if (!plain_run_[number].form.second) continue;
    // A distant tensor is a faulty partner only if the plain run is off from there on.
    const double before = std::max(number > 0 ? up_to[number - 1] : 0, epsilon / 2);
    const double after = from_end[limits_.size() - 1 - number];
    const bool is_off = after > std::min(drift, kLeastJump * before);
    limits_[number] = std::max(near_, is_off ? kMostDilution * after : 0);
  }
}

bool ReplayPartners::expects_fault() const {
  return std::ranges::any_of(limits_, [&](double limit) { return limit > near_; });
}

std::vector<ReplayPartners::Candidate> ReplayPartners::candidates_for(size_t number, const Tensor& output) const {
  std::vector<Candidate> candidates;
  const auto add = [&](size_t turn) { candidates.emplace_back(relative_distance(output, recorded_.at(turn)), turn); };
  if (named_.at(number) >= 0) add(named_[number]);
  if (!turns_.contains(output.form)) return candidates;
  const std::vector<size_t>& turns = turns_.at(output.form);
  for (const size_t found : indexes_.at(output.form).candidates(output.fingerprint.values)) add(turns[found]);
  return candidates;
}

bool ReplayPartners::is_taken(size_t turn, size_t number) const {
  return kNearerRival * nearest_in_plain_run_[turn] < relative_distance(plain_run_[number], recorded_[turn]);
}

std::optional<ReplayPartners::Candidate> ReplayPartners::nearest_free(size_t number,
                                                                      std::span<const Candidate> candidates) const {
  if (named_[number] >= 0) return candidates.front();
  std::optional<Candidate> nearest;
  for (const auto& [own, turn] : candidates) {
    // Of equals the last, since a change in a few places may have escaped the sample.
    if ((!nearest || own <= nearest->first) && !is_taken(turn, number)) nearest = {own, turn};
  }
  return nearest;
}

std::optional<size_t> ReplayPartners::free_in_order(size_t number, size_t passed_over) const {
  const std::vector<size_t>& turns = turns_.at(plain_run_[number].form);
  for (auto turn = std::ranges::lower_bound(turns, next_turn_); turn != turns.end(); ++turn) {
    if (!is_taken(*turn, number) && passed_over-- == 0) return *turn;
  }
  return std::nullopt;
}

std::optional<ReplayPartners::Match> ReplayPartners::match(size_t number, const Tensor& output, size_t guess) {
  if (output.form != plain_run_.at(number).form) return std::nullopt;
  const auto nearest = nearest_free(number, candidates_for(number, output));
  if (!nearest) return std::nullopt;
  Match found{nearest->second, nearest->first <= near_};
  if (named_[number] < 0) {
    if (nearest->first > limits_[number]) return std::nullopt;
    if (!found.is_near && guess > 0) {
      const std::optional<size_t> turn = free_in_order(number, guess - 1);
      if (!turn) return std::nullopt;
      found.turn = *turn;
    } else if (nearest->first > kUnrelated) {
      found.turn = free_in_order(number, 0).value_or(found.turn);
    }
  }
  next_turn_ = std::max(next_turn_, found.turn + 1);
  return found;
}

}  // namespace tolera
