#include "formats/pickle/lone_value.h"

#include <limits>

#include "formats/pickle/pickle_values.h"

namespace tolera::formats {

std::vector<OtherValue> values_of_pickled(std::string name, std::string pickled) {
  // The caller already holds the value in memory.
  const Pickle pickle(*bytes_in_memory(std::move(pickled)), 0, std::numeric_limits<int32_t>::max());
  return other_values_of(pickle, std::vector<bool>(pickle.nodes().size()), {.prefix = std::move(name)});
}

}  // namespace tolera::formats
