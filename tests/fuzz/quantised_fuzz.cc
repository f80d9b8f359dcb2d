// Feeds configs and parts to the decoders of quantised weights. The input is text, so that a changed shape or name
// still makes a set of tensors: config.json on the first line, a tensor's entry in the metadata on the second, and
// then a tensor on each line, as `NAME DTYPE SIZES...=BYTES`. Its bytes are repeated until it is full. A second line of
// the form `recipe KIND KEY=NUMBERS,... KEY:TEXT` makes the tensors the parts of a recipe, with their names as roles.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <sstream>

#include "compare/derive/quantised/decode_sets.h"
#include "compare/derive/quantised/packing.h"
#include "core/dtypes.h"
#include "core/layout.h"
#include "core/quantisation_recipe.h"
#include "tolera/error.h"

namespace {

using namespace tolera;

constexpr int64_t kMostBytes = 1 << 14;
constexpr size_t kMostTensors = 16;

class Checkpoint {
 public:
  explicit Checkpoint(const std::string& text) {
    std::istringstream lines(text);
    std::string config, description;
    std::getline(std::getline(lines, config), description);
    if (!config.empty()) {
      set_.configs.push_back({"", [config] { return std::vector<ConfigFile>{{"config.json", config}}; }, true});
    }
    for (std::string line; set_.tensors.size() < kMostTensors && std::getline(lines, line);) add(line, description);
    if (description.starts_with("recipe ") && !set_.tensors.empty()) add_recipe(description);
  }

  const TensorSet& set() const { return set_; }

 private:
  void add(const std::string& line, const std::string& description) {
    const size_t end = std::min(line.find('='), line.size());
    std::istringstream words(line.substr(0, end));
    std::string name, type;
    words >> name >> type;
    Dims shape;
    for (uint16_t size = 0; shape.size() < 5 && words >> size;) shape.push_back(size);
    const std::optional<DType> dtype = dtype_named(type);
    const std::optional<int64_t> bytes = dtype ? checked_byte_count(*dtype, shape) : std::nullopt;
    if (std::ranges::count(set_.tensors, name, &TensorSource::name) > 0) return;
    if (!bytes || *bytes > kMostBytes || layout_problem({*dtype, shape})) return;
    const std::string pattern = end + 1 < line.size() ? line.substr(end + 1) : std::string(1, '\0');
    std::vector<char>& data = storage_.emplace_back(*bytes);
    for (size_t i = 0; i < data.size(); ++i) data[i] = pattern[i % pattern.size()];
    set_.tensors.push_back(source_of(name, {data.data(), *dtype, shape}));
    set_.tensors.back().notes = std::make_shared<const WeightNotes>(WeightNotes{.description = description});
  }

  void add_recipe(const std::string& line) {
    QuantisationRecipe recipe{.weight = "weight", .carrier = set_.tensors.front().name};
    std::istringstream words(line.substr(line.find(' ')));
    words >> recipe.kind;
    for (std::string word; words >> word;) {
      const size_t end = std::min(word.find_first_of("=:"), word.size() - 1);
      if (word[end] == ':') recipe.texts[word.substr(0, end)] = word.substr(end + 1);
      if (word[end] != '=') continue;
      Dims& numbers = recipe.numbers[word.substr(0, end)];
      std::istringstream list(word.substr(end + 1));
      for (int64_t number = 0; numbers.size() < 5 && list >> number; list.ignore()) numbers.push_back(number);
    }
    for (const TensorSource& tensor : set_.tensors) recipe.parts.emplace(tensor.name, tensor);
    set_.tensors.front().recipe = std::make_shared<const QuantisationRecipe>(std::move(recipe));
  }

  std::deque<std::vector<char>> storage_;
  TensorSet set_;
};

// A box must have the values that the whole has there, wherever it cuts the words and the groups.
void check_weight(const TensorSource& weight, size_t seed) {
  const std::vector<double> whole = quantised::values_of(weight);
  Box box{weight.shape, weight.shape};
  for (int axis = 0; axis < weight.shape.size(); ++axis, seed = seed / 61) {
    box.origin[axis] = static_cast<int64_t>(seed % weight.shape[axis]);
    box.extent[axis] = 1 + static_cast<int64_t>(seed / 7 % (weight.shape[axis] - box.origin[axis]));
  }
  const quantised::DenseBox part(*weight.open(weight.shape), box, DType::kF64);
  const Dims strides = dense_strides(weight.shape);
  for (int64_t i = 0; i < element_count(box.extent); ++i) {
    const double value = whole[offset_of(box.origin, strides) + offset_of(unravel(i, box.extent), strides)];
    if (part.data<double>()[i] != value && !(std::isnan(value) && std::isnan(part.data<double>()[i]))) std::abort();
  }
  weight.notes->find_fault();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  const Checkpoint checkpoint(text);
  const TensorSet nothing;
  // Against itself, no layout is refused.
  decode_weights(checkpoint.set(), checkpoint.set(), nullptr, {});
  try {
    const DecodedSets decoded = decode_weights(checkpoint.set(), nothing, nullptr, {});
    for (const TensorSource& tensor : decoded.actual ? decoded.actual->tensors : nothing.tensors) {
      if (tensor.notes && tensor.notes->find_fault) check_weight(tensor, std::hash<std::string>()(text));
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kFile) std::abort();
  }
  return 0;
}
