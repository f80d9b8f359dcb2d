#include "compare/pairing/rope_factors.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/boxes.h"
#include "core/number.h"
#include "core/words.h"
#include "cpu/staging.h"

namespace tolera::pairing {
namespace {

constexpr int64_t kMostRopeFactors = 4096;

// Empty if the config lacks it.
std::vector<float> rope_setting(const SettingsFile& config, const std::string& key) {
  std::vector<float> numbers;
  for (const char* const scope : {"rope_parameters.", "rope_scaling.", ""}) {
    const auto found = std::ranges::find(config.values, scope + key, &OtherValue::name);
    if (found == config.values.end() || !numbers.empty()) continue;
    for (const Scalar& number : found->numbers) numbers.push_back(static_cast<float>(to_double(number.value)));
  }
  return numbers;
}

// Llama 3 divides the low frequencies by a factor, keeps the high ones, and interpolates between them.
std::vector<float> llama3_factors(const SettingsFile& config, int64_t count) {
  std::vector<double> settings;
  for (const char* const key :
       {"rope_theta", "factor", "low_freq_factor", "high_freq_factor", "original_max_position_embeddings"}) {
    const std::vector<float> numbers = rope_setting(config, key);
    if (numbers.size() != 1) return {};
    settings.push_back(numbers[0]);
  }
  const double base = settings[0], factor = settings[1], low = settings[2], high = settings[3], context = settings[4];
  std::vector<float> factors(count);
  for (int64_t i = 0; i < count; ++i) {
    const double frequency = std::pow(base, -static_cast<double>(i) / static_cast<double>(count));
    const double turns = context * frequency / (2 * std::numbers::pi);
    const double kept = turns >= high ? 1 : turns <= low ? 0 : (turns - low) / (high - low);
    factors[i] = static_cast<float>(1 / ((1 - kept) / factor + kept));
  }
  return factors;
}

}  // namespace

bool is_rope_factors(std::string_view name) {
  return is_among(name, "rope_freqs.weight rope_factors_long.weight rope_factors_short.weight");
}

std::optional<TensorSource> rope_factors_like(const TensorSource& stored, const SettingsFile& config) {
  if (stored.shape.size() != 1 || stored.shape[0] > kMostRopeFactors) return std::nullopt;
  const std::vector<float> factors =
      stored.name.ends_with("freqs.weight")
          ? llama3_factors(config, stored.shape[0])
          : rope_setting(config, stored.name.ends_with("long.weight") ? "long_factor" : "short_factor");
  if (factors.empty()) return std::nullopt;
  const Dims shape{std::ssize(factors)};
  cpu::InputStage stage(View(factors.data(), shape), DType::kF16, DType::kF16);
  const auto* const rounded = static_cast<const uint16_t*>(stage.fetch(whole_box(shape)));
  const auto bits = std::make_shared<const std::vector<uint16_t>>(rounded, rounded + factors.size());
  return TensorSource{.name = stored.name, .dtype = DType::kF16, .shape = shape, .open = [bits](const Dims& own) {
                        return std::make_unique<ViewReader>(View(bits->data(), DType::kF16, own));
                      }};
}

}  // namespace tolera::pairing
