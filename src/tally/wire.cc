// After a heading, everything is a little-endian word of 64 bits.
#include "tally/wire.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/fail.h"

namespace tolera::tally {
namespace {

constexpr std::string_view kHeading = "tally of tolera " TOLERA_VERSION "\n";
constexpr int kWordBytes = 8;
// A long double has 64 digits on x86 and 113 on Arm. It goes as an exponent and a sum of this many doubles.
constexpr int kDoublesPerReal = 3;

void require(bool condition, std::string_view problem) {
  if (!condition) fail(ErrorKind::kValue, "a partial result cannot be used: {}", problem);
}

class Writer {
 public:
  std::string take() { return std::move(bytes_); }

  void write(uint64_t word) {
    for (int i = 0; i < kWordBytes; ++i) bytes_.push_back(static_cast<char>(word >> (8 * i)));
  }
  void write(int64_t value) { write(static_cast<uint64_t>(value)); }
  void write(double value) { write(std::bit_cast<uint64_t>(value)); }
  void write(std::complex<double> value) {
    write(value.real());
    write(value.imag());
  }
  void write(long double value) {
    int exponent = 0;
    long double rest = std::isfinite(value) ? std::frexp(value, &exponent) : value;
    write(int64_t{exponent});
    for (int i = 0; i < kDoublesPerReal; ++i) {
      const auto part = static_cast<double>(rest);
      write(part);
      rest = std::isfinite(part) ? rest - part : 0;
    }
  }
  void write(const Number& number) {
    write(uint64_t{number.index()});
    std::visit([this](auto value) { this->write(value); }, number);
  }
  void write(const Sample& sample) {
    write(sample.position);
    write(sample.actual);
    write(sample.expected);
  }
  void write(const Record& record) {
    write(record.value);
    write(record.at);
  }
  void write(const WorstPart& part) {
    write(part.score);
    write(part.limit);
    write(part.position);
    write(part.axis);
  }

 private:
  std::string bytes_{kHeading};
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}
  bool at_end() const { return rest_.empty(); }

  template <class T>
  T next() {
    T value{};
    read(value);
    return value;
  }

  void read(uint64_t& word) {
    require(rest_.size() >= kWordBytes, "it is cut short");
    word = 0;
    for (int i = 0; i < kWordBytes; ++i) word |= uint64_t{static_cast<uint8_t>(rest_[i])} << (8 * i);
    rest_.remove_prefix(kWordBytes);
  }
  void read(int64_t& value) { value = static_cast<int64_t>(next<uint64_t>()); }
  void read(double& value) { value = std::bit_cast<double>(next<uint64_t>()); }
  void read(std::complex<double>& value) { value = {next<double>(), next<double>()}; }
  void read(long double& value) {
    const auto exponent = next<int64_t>();
    value = 0;
    for (int i = 0; i < kDoublesPerReal; ++i) value += next<double>();
    require(!std::isnan(value) && exponent == static_cast<int>(exponent), "a figure is not a number");
    value = std::ldexp(value, static_cast<int>(exponent));
  }
  void read(Number& number) {
    const Number kinds[] = {int64_t{}, uint64_t{}, double{}, std::complex<double>{}};
    static_assert(std::extent_v<decltype(kinds)> == std::variant_size_v<Number>);
    const auto kind = next<uint64_t>();
    require(kind < std::size(kinds), "an element is of no known kind");
    number = kinds[kind];
    std::visit([this](auto& value) { this->read(value); }, number);
  }
  void read(Sample& sample) {
    read(sample.position);
    require(sample.position >= 0, "a position is negative");
    read(sample.actual);
    read(sample.expected);
  }
  void read(Record& record) {
    read(record.value);
    read(record.at);
  }
  void read(WorstPart& part) {
    part = {next<double>(), next<double>(), next<int64_t>(), next<int64_t>()};
    require(part.score >= 0 && part.limit > 0 && part.position >= 0, "a score is impossible");
  }

 private:
  std::string_view rest_;
};

// A verdict rests on these, so a wrong one must not get as far as cancelling another in a merge.
bool has_possible_counts(const Tally& tally) {
  const auto within = [](int64_t part, int64_t whole) { return part >= 0 && part <= whole; };
  const auto among_nonfinite = [&](int64_t nan, int64_t inf) {
    return within(nan, tally.nonfinite) && within(inf, tally.nonfinite - nan);
  };
  return within(tally.mismatches, tally.elements) && within(tally.nonfinite, tally.elements) &&
         within(tally.nonfinite_mismatches, std::min(tally.mismatches, tally.nonfinite)) &&
         among_nonfinite(tally.actual_nan, tally.actual_inf) && among_nonfinite(tally.expected_nan, tally.expected_inf);
}

}  // namespace

std::string pack(const Tally& tally) {
  Writer writer;
  const auto write = [&](const auto& figure) { writer.write(figure); };
  for_each_figure(write, tally);
  write(int64_t{tally.scores ? 1 : 0});
  if (tally.scores) {
    Scores::for_each_sum(write, *tally.scores);
    Scores::for_each_part(write, *tally.scores);
  }
  for (const Sample& sample : tally.first) writer.write(sample);
  return writer.take();
}

Tally unpack(std::string_view bytes) {
  require(bytes.starts_with(kHeading), "it is not from tolera " TOLERA_VERSION ", which every worker must have");
  Reader reader(bytes.substr(kHeading.size()));
  Tally tally;
  const auto read = [&](auto& figure) { reader.read(figure); };
  for_each_figure(read, tally);
  if (reader.next<int64_t>() != 0) {
    Scores::for_each_sum(read, tally.scores.emplace());
    Scores::for_each_part(read, *tally.scores);
  }
  require(has_possible_counts(tally), "its counts contradict each other");
  tally.first.resize(std::min<size_t>(tally.mismatches, Tally::kFirstMismatches));
  int64_t previous = -1;
  for (Sample& sample : tally.first) {
    reader.read(sample);
    require(sample.position > previous, "its mismatches are out of order");
    previous = sample.position;
  }
  require(reader.at_end(), "bytes follow its end");
  return tally;
}

}  // namespace tolera::tally
