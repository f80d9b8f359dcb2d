// The functors of random.h. functor.h tells how this file is included. Positions come as f64, which holds them exactly.

#include "ops/functor.h"
#include "ops/scalar_math.h"

namespace tolera::TOLERA_LANES {

// Philox4x32-10 (Salmon et al., 2011). The seed is its key, and the position and the offset are its counter: two calls
// whose offsets differ share no values, however many they draw.
struct Generator {
  uint64_t seed;
  uint64_t offset;

  struct Draw {
    double first;
    double second;
  };

  // Two uniform values in [0, 1).
  TOLERA_ELEMENT Draw at(double position) const {
    const auto index = static_cast<uint64_t>(position);
    uint32_t words[] = {low(index), high(index), low(offset), high(offset)};
    uint32_t key[] = {low(seed), high(seed)};
    for (int round = 0; round < 10; ++round) {
      const uint64_t first = uint64_t{0xd2511f53} * words[0];
      const uint64_t second = uint64_t{0xcd9e8d57} * words[2];
      words[0] = high(second) ^ words[1] ^ key[0];
      words[1] = low(second);
      words[2] = high(first) ^ words[3] ^ key[1];
      words[3] = low(first);
      key[0] += 0x9e3779b9;
      key[1] += 0xbb67ae85;
    }
    return {fraction(words[0], words[1]), fraction(words[2], words[3])};
  }

  TOLERA_ELEMENT static uint32_t low(uint64_t bits) { return static_cast<uint32_t>(bits); }
  TOLERA_ELEMENT static uint32_t high(uint64_t bits) { return static_cast<uint32_t>(bits >> 32); }
  TOLERA_ELEMENT static double fraction(uint64_t upper, uint64_t lower) {
    return static_cast<double>(static_cast<int64_t>((upper << 32 | lower) >> 11)) * 0x1p-53;
  }
};

struct Uniform : ops::ScalarFunctor<"uniform", 3, ops::TypeList<double>> {
  struct Attributes {
    double low;
    double high;
    Generator generator;
  } attributes;

  // `least` and `most` are values of the output's dtype, so rounding stays between them.
  TOLERA_ELEMENT double operator()(double position, double least, double most) const {
    const double share = attributes.generator.at(position).first;
    return std::fmin(std::fmax(attributes.low * (1 - share) + attributes.high * share, least), most);
  }
};

// The Box-Muller transform.
struct Normal : ops::ScalarFunctor<"normal", 1, ops::TypeList<double>> {
  struct Attributes {
    double mean;
    double deviation;
    Generator generator;
  } attributes;

  TOLERA_ELEMENT double operator()(double position) const {
    const Generator::Draw draw = attributes.generator.at(position);
    const double radius = std::sqrt(-2 * ln::Log(1 - draw.first));
    return attributes.mean + attributes.deviation * radius * ln::Cos(2 * M_PI * draw.second);
  }
};

struct Bernoulli : ops::ScalarFunctor<"bernoulli", 2, ops::TypeList<double>> {
  using Attributes = Generator;
  Generator generator;

  TOLERA_ELEMENT double operator()(double position, double probability) const {
    return generator.at(position).first < probability ? 1 : 0;
  }
};

using RandomFunctors = ops::TypeList<Uniform, Normal, Bernoulli>;

}  // namespace tolera::TOLERA_LANES
