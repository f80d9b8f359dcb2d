#include "formats/dense_tensors.h"

namespace tolera::formats {

size_t DenseTensors::add(std::string_view name, const StoredTensor& tensor) {
  if (!bytes_) bytes_ = tensor.place.bytes;
  const Dims& shape = tensor.layout.shape;
  entries_.push_back({tensor.place.offset, tensor.codec, names_.size(), shapes_.size(),
                      static_cast<uint32_t>(name.size()), static_cast<uint16_t>(shape.size()), tensor.layout.dtype});
  names_ += name;
  shapes_.insert(shapes_.end(), shape.begin(), shape.end());
  return entries_.size() - 1;
}

std::string_view DenseTensors::name(size_t number) const {
  return std::string_view(names_).substr(entries_[number].name_at, entries_[number].name_size);
}

StoredTensor DenseTensors::at(size_t number) const {
  const Entry& entry = entries_[number];
  const auto shape = Dims(std::span(shapes_).subspan(entry.shape_at, entry.rank));
  return {.layout = {entry.dtype, shape}, .place = {bytes_, entry.offset}, .codec = entry.codec};
}

}  // namespace tolera::formats
