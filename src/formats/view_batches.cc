#include "formats/view_batches.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <mutex>
#include <vector>

#include "core/interruption.h"
#include "core/layout.h"
#include "formats/runs.h"

namespace tolera::formats {
namespace {

constexpr int64_t kBatchBytes = 32 << 20;
constexpr size_t kBatchViews = 4096;              // every view is visited for every window
constexpr size_t kKeptBatches = 8;                // bounds the memory of both sides to 256 MiB
constexpr int64_t kBatchWindowBytes = 256 << 10;  // stays in the second-level cache while the views pick from it
constexpr int64_t kThinFactor = 4;                // a view is thin if reading it alone costs this many times its size

// From the first byte to the last. Zero if the runs overlap or interleave, so that one pass would not meet them in
// turn.
int64_t span_of(const Runs& runs) {
  int64_t span = runs.bytes;
  for (int k = 0; k < runs.counts.size(); ++k) {
    if (runs.steps[k] < span) return 0;
    span += (runs.counts[k] - 1) * runs.steps[k];
  }
  return span;
}

// In bytes that could be read in the same time.
int64_t cost_alone(const Runs& runs) {
  return std::min(span_of(runs), runs.packed_bytes() + element_count(runs.counts) * kSmallGapBytes);
}

template <int kBytes>
void copy_runs_of(const char* from, int64_t step, int64_t count, char* to) {
  for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * kBytes, from + i * step, kBytes);
}

void copy_runs(const char* from, int64_t step, int64_t count, int64_t bytes, char* to) {
  switch (bytes) {
    case 1:
      return copy_runs_of<1>(from, step, count, to);
    case 2:
      return copy_runs_of<2>(from, step, count, to);
    case 4:
      return copy_runs_of<4>(from, step, count, to);
    case 8:
      return copy_runs_of<8>(from, step, count, to);
    default:
      for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * bytes, from + i * step, bytes);
  }
}

struct ThinView {
  Runs runs;
  int64_t stored_at = 0;
  int64_t packed_at = 0;

  int64_t offset_of_run(int64_t run) const {
    int64_t offset = stored_at;
    for (int k = 0; k < runs.counts.size(); ++k) {
      offset += run % runs.counts[k] * runs.steps[k];
      run /= runs.counts[k];
    }
    return offset;
  }

  // Packs the runs from `run` on that lie inside the window, and returns the offset of the next one.
  int64_t pack(std::string_view window, int64_t window_at, int64_t& run, char* packed) const {
    const int64_t last_start = window_at + std::ssize(window) - runs.bytes;
    for (const int64_t total = element_count(runs.counts); run < total;) {
      const int64_t offset = offset_of_run(run);
      if (offset > last_start) return offset;
      const int64_t count = std::min(runs.counts[0] - run % runs.counts[0], (last_start - offset) / runs.steps[0] + 1);
      copy_runs(&window[offset - window_at], runs.steps[0], count, runs.bytes, packed + packed_at + run * runs.bytes);
      run += count;
    }
    return INT64_MAX;
  }
};

// Owns the newest packed batches of the whole process. Views that are never opened would otherwise pin theirs.
class KeptBatches {
 public:
  static KeptBatches& instance() {
    static auto* const kept = new KeptBatches;  // other threads may still be reading at exit
    return *kept;
  }

  void keep(std::shared_ptr<const Bytes> packed) {
    const std::lock_guard lock(mutex_);
    if (oldest_first_.size() == kKeptBatches) oldest_first_.pop_front();
    oldest_first_.push_back(std::move(packed));
  }

  void release(const std::shared_ptr<const Bytes>& packed) {
    const std::lock_guard lock(mutex_);
    std::erase(oldest_first_, packed);
  }

 private:
  std::mutex mutex_;
  std::deque<std::shared_ptr<const Bytes>> oldest_first_;
};

}  // namespace

class ViewBatch {
 public:
  ~ViewBatch() {
    if (const auto packed = packed_.lock()) KeptBatches::instance().release(packed);
  }

  bool has_room_for(const Runs& runs) const {
    return views_.size() < kBatchViews && packed_bytes_ + runs.packed_bytes() <= kBatchBytes;
  }

  // Returns where the view will lie once it is packed.
  int64_t add(const Runs& runs, int64_t stored_at) {
    views_.push_back({runs, stored_at, packed_bytes_});
    begin_ = std::min(begin_, stored_at);
    end_ = std::max(end_, stored_at + span_of(runs));
    cost_alone_ += cost_alone(runs);
    return std::exchange(packed_bytes_, packed_bytes_ + runs.packed_bytes());
  }

  // Null if the views are to be read alone. A batch is packed only once, so no order of opening multiplies the work.
  std::shared_ptr<const Bytes> open(const Bytes& storage) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<const Bytes> packed = packed_.lock();
    const bool saves_half = cost_alone_ / 2 > end_ - begin_;
    if (opened_ == 0 && saves_half) {
      packed_ = packed = bytes_in_memory(pack(storage));
      KeptBatches::instance().keep(packed);
    }
    if (++opened_ == views_.size()) KeptBatches::instance().release(packed);
    return packed;
  }

 private:
  std::string pack(const Bytes& storage) const {
    std::string packed(packed_bytes_, '\0');
    std::vector<int64_t> next_runs(views_.size());
    std::string window;
    for (int64_t window_at = begin_; window_at < end_;) {
      allow_interruption();
      window.resize(std::min(kBatchWindowBytes, end_ - window_at));
      storage.read(window_at, std::ssize(window), window.data());
      int64_t next_at = INT64_MAX;
      for (size_t i = 0; i < views_.size(); ++i) {
        next_at = std::min(next_at, views_[i].pack(window, window_at, next_runs[i], packed.data()));
      }
      window_at = next_at;
    }
    return packed;
  }

  std::vector<ThinView> views_;
  int64_t begin_ = INT64_MAX;
  int64_t end_ = 0;
  int64_t packed_bytes_ = 0;
  int64_t cost_alone_ = 0;
  std::mutex mutex_;
  size_t opened_ = 0;
  std::weak_ptr<const Bytes> packed_;
};

ViewBatches::Fetch ViewBatches::add(const StoredTensor& tensor) {
  if (!tensor.place.storage || tensor.codec != nullptr || element_count(tensor.layout.shape) == 0) return nullptr;
  const Runs runs = runs_of(tensor.layout.shape, tensor.layout);
  if (span_of(runs) == 0 || runs.packed_bytes() > kBatchBytes / 2) return nullptr;
  if (cost_alone(runs) < kThinFactor * runs.packed_bytes()) return nullptr;

  std::shared_ptr<ViewBatch>& batch = unfilled_[*tensor.place.storage];
  if (batch == nullptr || !batch->has_room_for(runs)) batch = std::make_shared<ViewBatch>();
  const int64_t packed_at = batch->add(runs, tensor.place.offset);
  return [batch, tensor, packed_at, packed_strides = runs.packed_strides] {
    const std::shared_ptr<const Bytes> storage = tensor.place.bytes();
    const std::shared_ptr<const Bytes> packed = batch->open(*storage);
    StoredTensor fetched = tensor;
    fetched.place.bytes = [bytes = packed ? packed : storage] { return bytes; };
    if (packed) {
      fetched.layout.strides = packed_strides;
      fetched.place.offset = packed_at;
    }
    return fetched;
  };
}

}  // namespace tolera::formats
