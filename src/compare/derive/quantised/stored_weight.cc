#include "compare/derive/quantised/stored_weight.h"

#include <algorithm>

namespace tolera::quantised {

WeightForm::WeightForm(const std::string& name, std::span<const TensorSource* const> parts, Describe describe)
    : describe(std::move(describe)) {
  for (const TensorSource* part : parts) {
    const size_t shared = std::ranges::mismatch(name, part->name).in1 - name.begin();
    this->parts.push_back({name.size() - shared,
                           {.name = part->name.substr(shared),
                            .dtype = part->dtype,
                            .shape = part->shape,
                            .encoding = part->encoding,
                            .notes = part->notes}});
  }
}

std::string WeightForm::key() const {
  std::string key;
  for (const auto& [cut, tensor] : parts) {
    const std::string description = tensor.notes ? tensor.notes->description : "";
    key += fmt::format("{} {} {} {} {} {} {}{}", cut, tensor.dtype, tensor.shape, fmt::ptr(tensor.encoding.get()),
                       tensor.name.size(), description.size(), tensor.name, description);
  }
  return key;
}

StoredWeight::StoredWeight(std::string name, std::span<const TensorSource* const> parts,
                           std::shared_ptr<const WeightForm> form)
    : name_(std::move(name)), form_(std::move(form)), openers_(parts.size()) {
  std::ranges::transform(parts, openers_.begin(), &TensorSource::open);
}

std::vector<TensorSource> StoredWeight::parts() const {
  std::vector<TensorSource> parts;
  parts.reserve(openers_.size());
  for (size_t i = 0; i < openers_.size(); ++i) {
    TensorSource& part = parts.emplace_back(form_->parts[i].tensor);
    part.name.insert(0, name_, 0, name_.size() - form_->parts[i].cut);
    part.open = openers_[i];
  }
  return parts;
}

}  // namespace tolera::quantised
