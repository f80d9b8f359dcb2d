#include "runtime/cpu_device.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>

#include "cpu/operators/backend.h"

namespace tolera::runtime {
namespace {

// As on a chip. ggml counts on 128.
constexpr size_t kAlignment = 512;
constexpr size_t kSmallestMapping = size_t{128} << 10;
constexpr size_t kHugePage = size_t{2} << 20;

constexpr size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

size_t page_size() { return sysconf(_SC_PAGESIZE); }

void* map_pages(size_t size) {
  const size_t length = round_up(size, page_size());
  // A huge page must start on a multiple of its size, so map more and trim both ends.
  const size_t slack = size >= kHugePage ? kHugePage : 0;
  void* const mapped = mmap(nullptr, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  if (slack == 0) return mapped;
  const size_t head = round_up(reinterpret_cast<size_t>(mapped), kHugePage) - reinterpret_cast<size_t>(mapped);
  std::byte* const start = static_cast<std::byte*>(mapped) + head;
  if (head != 0) munmap(mapped, head);
  munmap(start + length, slack - head);
  madvise(start, length, MADV_HUGEPAGE);
  return start;
}

class CpuDevice : public Device {
 public:
  std::string name() const override { return "cpu"; }
  const plan::Backend& backend() const override { return cpu::backend(); }

  MemoryInfo memory_info() const override {
    MemoryInfo info{sysconf(_SC_AVPHYS_PAGES) * page_size(), sysconf(_SC_PHYS_PAGES) * page_size()};
    // Unlike the count of free pages, this figure includes the file cache.
    std::ifstream table("/proc/meminfo");
    std::string key;
    for (size_t kibibytes = 0; table >> key >> kibibytes; table.ignore(std::numeric_limits<int>::max(), '\n')) {
      if (key == "MemAvailable:") info.free = std::min(kibibytes << 10, info.total);
    }
    return info;
  }

  void* allocate(size_t size, MemoryKind /*kind*/) override {
    if (size < kSmallestMapping) return std::aligned_alloc(kAlignment, round_up(size, kAlignment));
    // The kernel may promise more than there is, and kill the process when it is used.
    return size / page_size() > static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) ? nullptr : map_pages(size);
  }

  bool retire(void* address, size_t size, MemoryKind /*kind*/) override {
    return size < kSmallestMapping || madvise(address, size, MADV_DONTNEED) == 0;
  }

  void release(void* address, size_t size, MemoryKind /*kind*/) override {
    if (size < kSmallestMapping) {
      std::free(address);
    } else {
      munmap(address, size);
    }
  }

  void hold_for_queued_work(std::shared_ptr<const void> object) override { hold_on_cpu_streams(object); }

  void run(const Copy& copy) override {
    for (size_t row = 0; row < copy.height; ++row) {
      std::memmove(static_cast<std::byte*>(copy.to) + row * copy.to_pitch,
                   static_cast<const std::byte*>(copy.from) + row * copy.from_pitch, copy.width);
    }
  }

  void run(const Fill& fill) override { std::memset(fill.to, fill.value, fill.count); }

  std::unique_ptr<Stream> create_stream(int label) override { return make_cpu_stream(label); }
};

}  // namespace

Device& cpu_device() {
  static Device& device = *new CpuDevice;
  return device;
}

}  // namespace tolera::runtime
