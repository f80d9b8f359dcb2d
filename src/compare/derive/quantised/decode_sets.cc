#include "compare/derive/quantised/decode_sets.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "compare/derive/quantised/decoded_weight.h"
#include "compare/derive/quantised/layouts.h"
#include "core/advice.h"
#include "core/interruption.h"

namespace tolera {
namespace quantised {
namespace {

// The names, dtypes and shapes of a weight's parts, without what they share with the weight's own name.
std::string form_of(const FoundWeight& weight) {
  const size_t module_size = weight.name().find_last_of(".:/") + 1;
  std::string form;
  for (const TensorSource* part : weight.parts) {
    const std::string_view ending = std::string_view(key_of(*part)).substr(std::min(module_size, key_of(*part).size()));
    form +=
        fmt::format("{} {} {};", ending, kFloats.contains(part->dtype) ? "float" : name_of(part->dtype), part->shape);
  }
  return form;
}

// Without a config, parts of the same form are taken to mean the same.
bool are_stored_alike(const ExaminedWeight& a, const ExaminedWeight& b) {
  const auto is_open = [](const ExaminedWeight& weight) {
    return !weight.found.has_config && weight.fault != Fault::Kind::kBroken;
  };
  return (a.meaning == b.meaning || is_open(a) || is_open(b)) && form_of(a.found) == form_of(b.found);
}

// One side, with the weights that were found in it.
class QuantisedSide {
 public:
  QuantisedSide(const TensorSet& set, const WeightNaming& naming) : set_(set), naming_(naming), configs_(set) {
    if (!may_hold_codes(set)) return;
    EncodingCache encodings;
    const std::vector<FoundWeight> all = find_weights(set, configs_);
    weights_.reserve(all.size());
    for (const FoundWeight& found : all) {
      allow_interruption();
      weights_.push_back(examine(found, encodings));
    }
    stays_stored_.resize(weights_.size());
  }

  bool has_weights() const { return !weights_.empty(); }

  void index_names() {
    for (const TensorSource& tensor : set_.tensors) tensors_.emplace(naming_.renamed(key_of(tensor)), &tensor);
    for (size_t i = 0; i < weights_.size(); ++i) numbers_.emplace(naming_.renamed(weights_[i].found.name()), i);
  }

  void keep_what_is_alike(const QuantisedSide& other) {
    // Weights that no name pairs may still be paired by their contents or by a map.
    std::unordered_set<std::string> strays;
    for (const auto& [name, number] : other.numbers_) {
      if (!has_name(name)) strays.insert(other.weights_[number].meaning + form_of(other.weights_[number].found));
    }
    for (const auto& [name, number] : numbers_) {
      const ExaminedWeight& weight = weights_[number];
      const auto namesake = other.numbers_.find(name);
      if (namesake != other.numbers_.end()) {
        const ExaminedWeight& partner = other.weights_[namesake->second];
        stays_stored_[number] = are_stored_alike(weight, partner) ||
                                (weight.fault == Fault::Kind::kUnknown && partner.meaning == weight.meaning);
      } else if (const auto plain = other.tensors_.find(name); plain != other.tensors_.end()) {
        // Only a config has shown that these are codes, and the other side has none.
        const TensorSource& codes = *weight.found.parts.front();
        stays_stored_[number] = weight.fault == Fault::Kind::kUnknown && plain->second->dtype == codes.dtype;
      } else {
        stays_stored_[number] = strays.contains(weight.meaning + form_of(weight.found));
      }
    }
  }

  // compressed-tensors dequantises a weight in place, and leaves its scales in the module.
  void find_leftovers(const QuantisedSide& other) {
    for (const auto& [name, number] : other.numbers_) {
      const auto plain = tensors_.find(name);
      if (plain == tensors_.end() || numbers_.contains(name) || !kFloats.contains(plain->second->dtype)) continue;
      for (const TensorSource* part : std::span(other.weights_[number].found.parts).subspan(1)) {
        const auto own = tensors_.find(naming_.renamed(key_of(*part)));
        if (own != tensors_.end()) leftovers_.insert(own->second);
      }
    }
  }

  // A baseline is stored or decoded as actual is.
  void keep_as(const QuantisedSide& other) {
    for (const auto& [name, number] : numbers_) {
      const auto namesake = other.numbers_.find(name);
      stays_stored_[number] = namesake != other.numbers_.end() && other.stays_stored_[namesake->second];
    }
  }

  void keep_unknown_layouts() {
    for (size_t i = 0; i < weights_.size(); ++i) stays_stored_[i] = weights_[i].fault == Fault::Kind::kUnknown;
  }

  void refuse_unknown_layouts(std::string_view side) const {
    for (size_t i = 0; i < weights_.size(); ++i) {
      const std::string& name = weights_[i].found.name();
      if (stays_stored_[i] || weights_[i].fault != Fault::Kind::kUnknown) continue;
      if (naming_.leaves_out && naming_.leaves_out(name)) continue;
      fail(ErrorKind::kFile,
           "'{}' of {} is quantised in a layout that cannot be decoded: {}. Dequantise it with the library that wrote "
           "it, or leave such weights out with {}",
           name, side, weights_[i].meaning, advice::name("--skip"));
    }
  }

  std::optional<TensorSet> decoded_set() {
    const bool decodes = std::ranges::count(stays_stored_, false) > 0;
    // A file may have scales for its KV cache alone.
    const bool has_bystanders = decodes || (weights_.empty() && std::ranges::any_of(set_.tensors, [&](const auto& own) {
                                              return is_stated_bystander(own);
                                            }));
    if (!has_bystanders && leftovers_.empty() && (weights_.empty() || !naming_.leaves_out)) return std::nullopt;
    std::unordered_map<const TensorSource*, size_t> owners;
    for (size_t i = 0; i < weights_.size(); ++i) {
      for (const TensorSource* part : weights_[i].found.parts) owners.emplace(part, i);
    }
    TensorSet result = without_tensors(set_);
    const bool decodes_all = std::ranges::count(stays_stored_, true) == 0;
    result.tensors.reserve(set_.tensors.size() - (decodes_all ? owners.size() : 0) + weights_.size());
    for (const TensorSource& tensor : set_.tensors) {
      const auto owner = owners.find(&tensor);
      if (owner == owners.end()) {
        result.tensors.push_back(tensor);
        if (has_bystanders) mark_bystander(result.tensors.back());
        if (leftovers_.contains(&tensor)) result.tensors.back().extra_kind = "the scales of its dequantised weights";
      } else if (const FoundWeight& weight = weights_[owner->second].found; stays_stored_[owner->second]) {
        result.tensors.push_back(tensor);
        result.tensors.back().notes = std::make_shared<const WeightNotes>(WeightNotes{.part_of = weight.name()});
      } else if (&tensor == weight.parts.front()) {
        result.tensors.push_back(tensor_of(weights_[owner->second]));
      }
    }
    return result;
  }

 private:
  bool has_name(const std::string& name) const { return numbers_.contains(name) || tensors_.contains(name); }

  bool is_stated_bystander(const TensorSource& tensor) {
    return !kind_of_bystander(key_of(tensor)).empty() && !configs_.of(key_of(tensor)).entry->config.method().empty();
  }

  // AutoGPTQ gives every layer a bias, whether or not the original has one.
  bool is_filler_bias(const TensorSource& tensor) const {
    constexpr std::string_view kBias = "bias";
    const std::string& name = key_of(tensor);
    if (!name.ends_with(kBias) || !kFloats.contains(tensor.dtype) || tensor.shape.size() != 1) return false;
    return tensors_.contains(naming_.renamed(name.substr(0, name.size() - kBias.size()) + "qweight")) &&
           !find_value(tensor, [](double value) { return value != 0; });
  }

  void mark_bystander(TensorSource& tensor) const {
    if (!tensor.extra_kind.empty() || (naming_.leaves_out && naming_.leaves_out(key_of(tensor)))) return;
    if (is_filler_bias(tensor)) tensor.extra_kind = "biases of zeros beside its codes";
    const std::string_view kind = kind_of_bystander(key_of(tensor));
    if (kind.empty() || is_complex(tensor.dtype)) return;
    const std::string fault = find_nonfinite(tensor, "it");
    if (fault.empty()) tensor.extra_kind = kind;
    if (!fault.empty()) tensor.notes = std::make_shared<const WeightNotes>(WeightNotes{.fault = fault});
  }

  const TensorSet& set_;
  const WeightNaming& naming_;
  Configs configs_;
  std::vector<ExaminedWeight> weights_;
  std::vector<bool> stays_stored_;
  std::unordered_set<const TensorSource*> leftovers_;
  // By the names after renaming.
  std::unordered_map<std::string, const TensorSource*> tensors_;
  std::unordered_map<std::string, size_t> numbers_;
};

}  // namespace
}  // namespace quantised

bool may_hold_codes(const TensorSet& set) {
  return std::ranges::any_of(set.tensors, [](const TensorSource& tensor) {
    if (tensor.name.empty()) return false;
    return tensor.recipe || !(kFloats | kComplex | kBool).contains(tensor.dtype) || tensor.name.ends_with("scale");
  });
}

bool holds_weights(const TensorSet& set) {
  quantised::Configs configs(set);
  return may_hold_codes(set) && !quantised::find_weights(set, configs).empty();
}

DecodedSets decode_weights(const TensorSet& actual, const TensorSet& expected, const TensorSet* baseline,
                           const WeightNaming& naming) {
  quantised::QuantisedSide first(actual, naming), second(expected, naming);
  std::optional<quantised::QuantisedSide> third;
  if (baseline != nullptr) third.emplace(*baseline, naming);
  if (first.has_weights() || second.has_weights()) {
    first.index_names();
    second.index_names();
    first.keep_what_is_alike(second);
    second.keep_what_is_alike(first);
    first.find_leftovers(second);
    second.find_leftovers(first);
    first.refuse_unknown_layouts("actual");
    second.refuse_unknown_layouts("expected");
  }
  if (third && third->has_weights()) {
    third->index_names();
    third->keep_as(first);
    third->refuse_unknown_layouts("the baseline");
  }
  return {first.decoded_set(), second.decoded_set(), third ? third->decoded_set() : std::nullopt};
}

std::optional<TensorSet> decode_weights(const TensorSet& set) {
  const WeightNaming naming;
  quantised::QuantisedSide side(set, naming);
  side.keep_unknown_layouts();
  return side.decoded_set();
}

}  // namespace tolera
