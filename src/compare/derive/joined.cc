#include "compare/derive/joined.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <mutex>

#include "core/boxes.h"
#include "core/encoding.h"
#include "cpu/staging.h"

namespace tolera {
namespace {

// An open part may hold a file, and a stack has hundreds of parts.
constexpr size_t kMostOpenParts = 8;

void add_pieces(const Join& join, Dims origin, std::vector<Piece>& pieces) {
  const int outer = origin.size() - join.shape.size();
  if (join.kind == Join::Kind::kTensor) {
    return pieces.push_back({&join, {origin, joined_dims(Dims::filled(outer, 1), join.shape)}});
  }
  for (const JoinPtr& part : join.parts) {
    add_pieces(*part, origin, pieces);
    if (join.kind == Join::Kind::kConcat) origin[outer + join.axis] += part->shape[join.axis];
    if (join.kind == Join::Kind::kStack) ++origin[outer];
  }
}

std::optional<Box> overlap_of(const Box& a, const Box& b) {
  for (int axis = 0; axis < a.origin.size(); ++axis) {
    if (b.extent[axis] == 0 || a.origin[axis] >= b.origin[axis] + b.extent[axis] ||
        b.origin[axis] >= a.origin[axis] + a.extent[axis])
      return std::nullopt;
  }
  Box both = a;
  for (int axis = 0; axis < a.origin.size(); ++axis) {
    both.origin[axis] = std::max(a.origin[axis], b.origin[axis]);
    both.extent[axis] = std::min(a.origin[axis] + a.extent[axis], b.origin[axis] + b.extent[axis]) - both.origin[axis];
  }
  return both;
}

Dims less_origin(Dims index, const Dims& origin) {
  for (int axis = 0; axis < index.size(); ++axis) index[axis] -= origin[axis];
  return index;
}

class JoinedReader final : public TensorReader {
 public:
  JoinedReader(JoinPtr join, DType dtype)
      : TensorReader({dtype, join->shape}), join_(std::move(join)), pieces_(pieces_of(*join_)) {}

  View read(const Box& box, Scratch& scratch) const override {
    const DType dtype = layout().dtype;
    const int64_t size = size_of(dtype);
    std::byte* const out = scratch.reserve(element_count(box.extent) * size);
    const Dims strides = dense_strides(box.extent);
    Scratch stored;
    for (const Piece& piece : pieces_) {
      const std::optional<Box> both = overlap_of(box, piece.place);
      if (!both) continue;
      const int rank = piece.leaf->shape.size();
      const Box own{back_dims(less_origin(both->origin, piece.place.origin), rank), back_dims(both->extent, rank)};
      const std::shared_ptr<const TensorReader> part = open(*piece.leaf->tensor);
      cpu::InputStage stage(part->read(own, stored), dtype, dtype);
      const auto* from = static_cast<const std::byte*>(stage.fetch(whole_box(own.extent)));
      std::byte* const to = out + offset_of(less_origin(both->origin, box.origin), strides) * size;
      Dims rows = both->extent;
      const int64_t row_bytes = std::exchange(rows.back(), 1) * size;
      for_each_offset(rows, strides, [&](int64_t offset) {
        std::memcpy(to + offset * size, from, row_bytes);
        from += row_bytes;
      });
    }
    return {out, dtype, box.extent};
  }

 private:
  using OpenPart = std::pair<const TensorSource*, std::shared_ptr<const TensorReader>>;

  std::shared_ptr<const TensorReader> open(const TensorSource& tensor) const {
    {
      const std::lock_guard lock(mutex_);
      const auto found = std::ranges::find(open_, &tensor, &OpenPart::first);
      if (found != open_.end()) return found->second;
    }
    // Opening may wait for another thread, as it does for Python's lock.
    std::shared_ptr<const TensorReader> reader = tensor.open(tensor.shape);
    OpenPart closed;
    const std::lock_guard lock(mutex_);
    open_.emplace_back(&tensor, reader);
    if (open_.size() > kMostOpenParts) {
      closed = std::move(open_.front());
      open_.pop_front();
    }
    return reader;
  }

  JoinPtr join_;
  std::vector<Piece> pieces_;
  mutable std::mutex mutex_;
  mutable std::deque<OpenPart> open_;
};

class PieceReader final : public TensorReader {
 public:
  PieceReader(std::unique_ptr<TensorReader> whole, const Box& place, const Dims& shape)
      : TensorReader({whole->layout().dtype, shape, back_dims(whole->layout().strides, shape.size())}),
        whole_(std::move(whole)),
        place_(place) {}

  View read(const Box& box, Scratch& scratch) const override {
    Box moved = place_;
    const int rank = box.origin.size();
    for (int axis = 0, outer = place_.origin.size() - rank; axis < rank; ++axis) {
      moved.origin[outer + axis] += box.origin[axis];
      moved.extent[outer + axis] = box.extent[axis];
    }
    const View view = whole_->read(moved, scratch);
    return {view.data, view.dtype, box.extent, back_dims(view.strides, rank)};
  }

 private:
  std::unique_ptr<TensorReader> whole_;
  Box place_;
};

// Whether the box's edges cut no group of values that share a scale.
bool has_whole_groups(const Encoding& encoding, const Box& place, const Dims& shape) {
  if (!encoding.has_scales() || shape.empty()) return true;
  const Groups groups = encoding.scaled != nullptr ? encoding.scaled->groups : Groups{{encoding.block}};
  if (groups.extent.size() > shape.size() || (groups.is_flat && shape.back() % groups.extent.back() != 0)) return false;
  for (int back = 1; back <= shape.size(); ++back) {
    const int axis = shape.size() - back;
    if (place.extent[axis] == shape[axis]) continue;
    if (groups.index && groups.indexed_axis == -back) return false;
    const int64_t size = back <= groups.extent.size() ? groups.extent.end()[-back] : 1;
    const int64_t end = place.origin[axis] + place.extent[axis];
    if (size < 1 || place.origin[axis] % size != 0 || (end % size != 0 && end != shape[axis])) return false;
  }
  return true;
}

std::shared_ptr<const Encoding> common_encoding(const std::vector<Piece>& pieces, const Dims& shape) {
  const std::shared_ptr<const Encoding>& first = pieces.front().leaf->tensor->encoding;
  const auto shares_it = [&](const Piece& piece) {
    const Encoding* const own = piece.leaf->tensor->encoding.get();
    const bool has_own_order = own != nullptr && own->scaled != nullptr && own->scaled->groups.index;
    return own != nullptr && !has_own_order && are_alike(*own, *first) && has_whole_groups(*own, piece.place, shape);
  };
  return first && std::ranges::all_of(pieces, shares_it) ? first : nullptr;
}

// The fault of a part is one of the whole.
std::shared_ptr<const WeightNotes> common_notes(const std::vector<Piece>& pieces) {
  std::vector<const TensorSource*> noted;
  for (const Piece& piece : pieces) {
    if (piece.leaf->tensor->is_faulty()) return piece.leaf->tensor->notes;
    if (piece.leaf->tensor->notes && piece.leaf->tensor->notes->find_fault) noted.push_back(piece.leaf->tensor);
  }
  if (noted.empty()) return nullptr;
  const auto find_fault = [noted] {
    std::string fault;
    for (size_t i = 0; i < noted.size() && fault.empty(); ++i) fault = noted[i]->notes->find_fault();
    return fault;
  };
  return std::make_shared<const WeightNotes>(WeightNotes{.find_fault = find_fault});
}

}  // namespace

JoinPtr Join::of(const TensorSource& tensor, size_t number) {
  return std::make_shared<const Join>(
      Join{.kind = Kind::kTensor, .shape = tensor.shape, .tensor = &tensor, .number = number});
}

JoinPtr Join::of(Kind kind, int axis, std::vector<JoinPtr> parts) {
  Dims shape = parts.front()->shape;
  if (kind == Kind::kConcat && axis >= shape.size()) return nullptr;
  int64_t length = 0;
  for (const JoinPtr& part : parts) {
    if (part->kind == Kind::kCopies || part->shape.size() != shape.size()) return nullptr;
    if (kind == Kind::kConcat) {
      shape[axis] = part->shape[axis];
      if (__builtin_add_overflow(length, shape[axis], &length)) return nullptr;
    }
    if (part->shape != shape) return nullptr;
  }
  if (kind == Kind::kConcat) shape[axis] = length;
  if (kind == Kind::kStack) shape = joined_dims({std::ssize(parts)}, shape);
  if (shape.size() > kMaxRank || !checked_byte_count(DType::kF64, shape)) return nullptr;
  return std::make_shared<const Join>(Join{kind, shape, axis, std::move(parts)});
}

std::vector<Piece> pieces_of(const Join& join) {
  std::vector<Piece> pieces;
  add_pieces(join, Dims::filled(join.shape.size(), 0), pieces);
  return pieces;
}

TensorSource joined(const JoinPtr& join) {
  if (join->kind == Join::Kind::kTensor) return *join->tensor;
  if (join->kind == Join::Kind::kCopies) return joined(join->parts.front());
  const std::vector<Piece> pieces = pieces_of(*join);
  const TensorSource& first = *pieces.front().leaf->tensor;
  const auto has_its_dtype = [&](const Piece& piece) { return piece.leaf->tensor->dtype == first.dtype; };
  const DType dtype = std::ranges::all_of(pieces, has_its_dtype) ? first.dtype : DType::kF64;
  return {.name = first.name,
          .dtype = dtype,
          .shape = join->shape,
          .open = [join, dtype](const Dims& /*shape*/) { return std::make_unique<JoinedReader>(join, dtype); },
          .encoding = common_encoding(pieces, join->shape),
          .notes = common_notes(pieces)};
}

TensorSource sliced(const TensorSource& whole, const Box& place, const Dims& shape) {
  if (shape == whole.shape) return whole;
  const auto open = [open_whole = whole.open, from = whole.shape, place](const Dims& own) {
    return std::make_unique<PieceReader>(open_whole(from), place, own);
  };
  const Encoding* const encoding = whole.encoding.get();
  const bool has_its_axes =
      encoding != nullptr && (encoding->scaled == nullptr || encoding->scaled->groups.extent.size() <= shape.size());
  return {.name = whole.name,
          .dtype = whole.dtype,
          .shape = shape,
          .open = open,
          .encoding = has_its_axes && has_whole_groups(*encoding, place, whole.shape) ? whole.encoding : nullptr,
          .notes = whole.notes};
}

}  // namespace tolera
