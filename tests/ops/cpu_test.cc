// Makes the CPU the device under test.
#include "cpu/backend.h"
#include "support/device_under_test.h"

namespace tolera::test {

DeviceUnderTest& device_under_test() {
  static HostDevice device(cpu::backend());
  return device;
}

}  // namespace tolera::test
