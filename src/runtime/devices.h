// The devices that TOLERA_DEVICE and ASCEND_RT_VISIBLE_DEVICES select.
#pragma once

#include <string>
#include <vector>

#include "runtime/device.h"

namespace tolera::runtime {

// In the order of their ids.
std::vector<std::string> device_names();

int device_count();
Device& device(int id);

}  // namespace tolera::runtime
