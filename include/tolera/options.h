#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tolera/view.h"

namespace tolera {

struct NamedView {
  std::string name;
  View view;
};

// A baseline or a mask: one view, named views, or a file or folder. Views are borrowed.
struct Tensors {
  std::vector<NamedView> views;
  std::filesystem::path path;

  Tensors() = default;
  Tensors(std::vector<NamedView> views) : views(std::move(views)) {}
  Tensors(std::filesystem::path path) : path(std::move(path)) {}
  Tensors(const std::string& path) : path(path) {}
  Tensors(const char* path) : path(path) {}
  Tensors(const View& view) : views{{"", view}} {}
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  Tensors(const std::vector<T>& values) : Tensors(View(values)) {}
};

// A tolerance for the tensors whose names match a glob.
struct GlobTolerance {
  std::string glob;
  double value = 0;
};

// How two tensors are judged; docs/verdict.md helps to choose. Give at most one of: `rtol` and `atol`, `exact`,
// `max_ulp`, `rounded`, `noise` or `baseline`, and `max_rel_l2`. With none of them, the error must look like rounding
// in the coarser dtype of the pair.
struct CompareOptions {        // NOLINT(clang-analyzer-optin.performance.Padding): the fields are ordered by meaning
  std::optional<double> rtol;  // giving only one tolerance sets the other to 0
  std::optional<double> atol;
  // Matching tensors get these tolerances, whatever judges the others. The most specific glob wins.
  std::vector<GlobTolerance> rtol_for;
  std::vector<GlobTolerance> atol_for;

  bool exact = false;
  std::optional<uint64_t> max_ulp;  // at most this many representable values apart, in the coarser dtype
  bool rounded = false;             // actual is exactly expected rounded to nearest in actual's dtype

  bool noise = false;                // expected is the truth, and actual's error must look like rounding
  std::optional<Tensors> baseline;   // the same, and actual may be about as wrong as this trusted run
  std::optional<DType> computed_in;  // actual and the baseline were computed in it, and then widened
  std::optional<double> slack;       // multiplies the limits of the default, `noise` and `baseline`

  std::optional<double> max_rel_l2;

  std::vector<std::string> logits;  // globs of tensors whose last axis is a distribution before softmax
  std::optional<double> max_kl;     // with either of these two, they are judged as distributions
  std::optional<double> min_top1_percent;

  bool equal_nan = false;
  // Outliers allowed per tensor; give at most one. A mismatch that involves NaN or Inf is never excused.
  std::optional<int64_t> max_mismatch;
  std::optional<double> max_mismatch_percent;
  // Only positions where it is not zero count, in each tensor whose leading axes it fits. In a file, "FILE:NAME".
  std::optional<Tensors> mask;

  // The shape of flat views and raw files. If it is empty, views stay flat and a raw file takes its partner's shape.
  Dims shape;

  bool diagnose = true;  // take a second look at failing tensors
  bool strict = false;   // any caveat is a failure
};

// kFormat is kContent where a GGUF or ONNX file is compared with another format, and otherwise kName.
enum class PairBy { kName, kContent, kFormat };

// Which tensors of two collections meet; see docs/pairing.md.
struct PairingOptions {
  // Each is "REGEX=TEXT", applied in turn to the names on both sides. TEXT may refer to groups as $1 or \1.
  std::vector<std::string> rename;
  // Globs, tried on a name as it was and as it was renamed. `skip` wins over `only`.
  std::vector<std::string> only;
  std::vector<std::string> skip;
  bool allow_missing = false;  // a name on one side only is listed, but is no failure

  PairBy pair = PairBy::kFormat;   // with kContent, tensors that find no partner by name pair by their values
  bool any_layout = false;         // a transposition, a reshaping and an order along an axis are undone first
  std::filesystem::path save_map;  // the pairs and layouts are written here, as a table
  std::filesystem::path map;       // just those of this table are used
};

// Told how many elements have been compared, from any thread but never from two at once. It may throw to cancel.
using ProgressCallback = std::function<void(int64_t done, int64_t total)>;

}  // namespace tolera
