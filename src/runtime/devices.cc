#include "runtime/devices.h"

#include <charconv>
#include <set>

#include "core/environment.h"
#include "runtime/cpu_device.h"
#include "runtime/cuda_device.h"
#include "runtime/fault.h"

namespace tolera::runtime {
namespace {

constexpr size_t kMaxDevices = 16;

// The CPU stands in for each device that is named, so a program runs whichever cards its launcher gives it.
size_t visible_count() {
  const auto text = environment_text("ASCEND_RT_VISIBLE_DEVICES");
  if (!text) return 1;
  std::set<unsigned> ids;
  const char* const end = text->data() + text->size();
  for (const char* next = text->data(); next < end;) {
    unsigned id = 0;
    const auto [stop, error] = std::from_chars(next, end, id);
    if (error != std::errc() || (stop != end && *stop != ',') || !ids.insert(id).second || ids.size() > kMaxDevices) {
      fail(ErrorKind::kValue, "ASCEND_RT_VISIBLE_DEVICES is '{}'; it must list up to {} different ids, such as 0,1",
           *text, kMaxDevices);
    }
    next = stop + 1;
  }
  return ids.size();
}

const std::vector<Device*>& devices() {
  static const std::vector<Device*>& found = *[] {
    static constexpr std::string_view kKinds[] = {"cpu", "cuda"};
    if (environment_choice("TOLERA_DEVICE", kKinds).value_or(0) != 0) {
      return new std::vector<Device*>(make_cuda_devices());
    }
    return new std::vector<Device*>(visible_count(), &cpu_device());
  }();
  return found;
}

}  // namespace

std::vector<std::string> device_names() {
  std::vector<std::string> names;
  for (const Device* each : devices()) names.push_back(each->name());
  return names;
}

int device_count() { return static_cast<int>(devices().size()); }

Device& device(int id) {
  if (id < 0 || id >= device_count()) {
    fault(Fault::kNoSuchDevice, "there is no device {}; the ids run from 0 to {}", id, device_count() - 1);
  }
  return *devices()[id];
}

}  // namespace tolera::runtime
