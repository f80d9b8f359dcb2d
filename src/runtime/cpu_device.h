#pragma once

#include "runtime/device.h"

namespace tolera::runtime {

Device& cpu_device();

// A queue with a thread of its own.
std::unique_ptr<Stream> make_cpu_stream(int label);

void hold_on_cpu_streams(const std::shared_ptr<const void>& object);

}  // namespace tolera::runtime
