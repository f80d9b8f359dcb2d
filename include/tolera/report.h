#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tolera/criterion.h"
#include "tolera/dims.h"
#include "tolera/dtype.h"
#include "tolera/scalar.h"

namespace tolera {

// One position of a pair of tensors.
struct Element {
  Dims index;
  Number actual;
  Number expected;
};

// The largest value of a figure and the first position, in row-major order, that has it.
struct Maximum {
  Number value;
  Element at;
};

// They cover the positions where both values are finite. A figure that has no positions is empty.
struct Figures {
  std::optional<Maximum> max_abs;
  std::optional<Maximum> max_rel;  // also leaves out expected = 0
  std::optional<Number> max_ulp;   // in the coarser dtype
  std::optional<double> mean_abs;
  std::optional<double> rmse;
  std::optional<double> rel_l2;
  std::optional<double> cosine;
  std::optional<double> passing_atol;  // the smallest atol with which these positions pass at this rtol, rounded up
  std::optional<double> sqnr_db;
  std::optional<double> expected_rms;  // the size of the data
};

// A cause or a place of the mismatches that has been checked against the data. The fields are the keys of the JSON
// report; docs/report.md lists the kinds, and the keys that each has.
struct Pattern {
  using Ranges = std::vector<std::array<int64_t, 2>>;  // half-open, one per axis

  std::string kind;  // such as "region" or "scaled"; text, so that a new kind breaks no switch
  std::string text;  // for people
  std::optional<int> axis;
  std::optional<Dims> axes;
  std::optional<int64_t> period;
  std::optional<int64_t> phase;
  std::optional<int64_t> by;
  std::optional<double> factor;
  std::optional<Number> value;
  std::optional<double> ulp;
  std::optional<DType> dtype;
  std::optional<std::string> mode;
  std::optional<Ranges> ranges;
  std::vector<Ranges> boxes;
  std::optional<std::string> name;
  std::optional<Dims> group;  // for each of `axes`, how many neighbouring indices share a number
  std::optional<int64_t> rank;
};

// Where the mismatches lie. Columns divide the last axis, and rows all the other axes taken as one.
struct ErrorMap {
  struct Cell {
    int64_t elements = 0;
    int64_t mismatches = 0;
    double max_abs = 0;  // infinite where a mismatch involves NaN or Inf
  };
  int rows = 0;
  int columns = 0;
  int64_t cell_height = 1;  // in elements; the last row and column of cells may be smaller
  int64_t cell_width = 1;
  std::vector<Cell> cells;  // row-major
};

// How many finite positions have an absolute error of each size.
struct Histogram {
  int64_t zeros = 0;
  int first_exponent = 0;  // counts[i] covers [2^(first_exponent + i), 2^(first_exponent + i + 1))
  std::vector<int64_t> counts;
  bool sampled = false;  // the counts are of an evenly spread sample, not of the whole tensor
};

// What a second look at a failing tensor finds.
struct Diagnosis {
  std::vector<Pattern> patterns;  // a cause comes before its place
  std::vector<Element> worst;     // the mismatches with the largest absolute error, largest first
  ErrorMap map;
  Histogram histogram;
};

// Something that makes a pass prove less than it seems to.
struct Caveat {
  std::string kind;  // text, so that a new kind breaks no switch; docs/report.md lists them
  std::string text;
  std::optional<std::string> tensor;
  bool is_warning = false;  // it is usual in right results, so it stays with its tensor, and `strict` allows it
};

// A figure of a whole tensor, held against its limit.
struct Gate {
  std::string name;  // the figure's key in the JSON report, such as "block" or "mean_kl"
  double value = 0;
  double limit = 0;
  bool ok = true;
  std::string text;  // for people
};

// The error in units of the noise that rounding causes; docs/verdict.md defines them.
struct NoiseFigures {
  bool is_scored = true;  // if not, it has passed within the usual tolerance, and only `floor` and `precision` are set
  double whole = 0;
  double block = 0;
  double element = 0;
  std::optional<double> bias;  // only below f32
  double floor = 0;            // about the smallest rel_l2 that would fail
  DType precision = DType::kF32;

  // With a baseline: its own error, and the geometric mean of the rows' scores, of which there are `rows`.
  std::optional<double> baseline_rel_l2;
  double typical_row = 0;
  int64_t rows = 0;
};

struct LogitFigures {
  double mean_kl = 0;  // KL(expected, actual) over the rows, in nats
  double max_kl = 0;
  double top1 = 1;  // the share of rows with the same top entry
};

// The relative errors of a failing tensor's rows, from a sample that includes the row of `max_abs`.
struct RowErrors {
  double median = 0;
  double worst = 0;
};

struct TensorReport {
  enum class Status { kClose, kDifferent, kShape, kOnlyActual, kOnlyExpected };
  struct Side {
    DType dtype;
    Dims shape;
    std::optional<int64_t> nan;  // empty when the values were not compared
    std::optional<int64_t> inf;
    std::optional<std::string> encoding;  // such as "Q4_K"; `dtype` is then that of the decoded values
  };

  std::string name;  // empty for a nameless tensor
  Status status = Status::kClose;
  bool ok = true;  // close, or missing on one side where that is allowed
  std::optional<Side> actual;
  std::optional<Side> expected;
  Criterion criterion;
  int64_t elements = 0;
  int64_t mismatches = 0;
  int64_t nonfinite_mismatches = 0;
  Figures figures;
  std::vector<Element> first;  // the first ten mismatches
  Diagnosis diagnosis;

  std::vector<Gate> gates;
  std::optional<NoiseFigures> noise;
  std::optional<LogitFigures> logits;
  std::optional<int64_t> masked;  // positions that the mask left out; `elements` counts the others
  std::optional<RowErrors> row_errors;
  std::vector<Caveat> caveats;  // also among the report's, but for warnings

  std::optional<std::string> partner;    // its name in expected, if content or a map paired it with another name
  std::optional<std::string> layout;     // the steps that give expected the layout of actual, as "transpose(1,0)"
  std::optional<std::string> departure;  // how its pair or layout breaks its template's rule, which fails it
  // What is wrong with the stored parts of a quantised weight, such as a scale that is missing. It fails the tensor.
  std::optional<std::string> fault;
};

// What the pairs of one template have in common, where that is more than a name. A star stands for a number.
struct PairRule {
  std::string actual;
  std::string expected;
  std::optional<std::string> layout;
  int64_t tensors = 0;
};

// A value that decides a model's result, is no tensor, and differs between the sides. It fails the run.
struct Setting {
  std::string name;
  // As JSON text, such as 1e-05, true, "silu" with its quotes, or [2,2]. A side that lacks it has null.
  std::string actual;
  std::string expected;
};

// What is known of the order in which the tensors were computed.
enum class Order { kExecution, kBlocks, kNone };

struct Report {
  bool ok = true;
  std::optional<std::string> first_jump;  // the tensor at which the error first grows sharply
  std::vector<std::string> passed_over;   // files of a folder that are known to hold no tensors
  std::vector<std::string> hints;         // advice on the whole run, such as a rename that would pair the names
  int64_t skipped = 0;                    // names left out by `only` and `skip`
  std::vector<TensorReport> tensors;
  std::vector<Caveat> caveats;
  Order order = Order::kExecution;
  std::vector<PairRule> rules;
  std::vector<Setting> settings;
  std::vector<std::string> first_jump_hints;  // how to read the failure of `first_jump`; the JSON has them in `hints`
};

}  // namespace tolera
