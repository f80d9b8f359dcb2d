#include "formats/pickle/lone_value.h"

#include <limits>

#include "formats/pickle/value_digests.h"

namespace tolera::formats {

OtherValue other_value_of(std::string name, std::string pickled) {
  // The caller already holds the value in memory.
  const Pickle pickle(*bytes_in_memory(std::move(pickled)), 0, std::numeric_limits<int32_t>::max());
  ValueDigests digests(pickle);
  return {std::move(name), digests.shown(pickle.root()), digests.of(pickle.root())};
}

}  // namespace tolera::formats
