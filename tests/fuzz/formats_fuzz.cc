// Feeds bytes to the parser that TOLERA_FUZZ_PARSER names, and reads what it lists. Only an Error may come of it.
#include <algorithm>
#include <cstdlib>

#include "core/layout.h"
#include "formats/single_file.h"
#include "tolera/error.h"

namespace {

using namespace tolera;

// The first and the last corner lie farthest apart in the file.
void read_corners(const TensorSource& source) {
  const auto reader = source.open(source.shape);
  if (element_count(source.shape) == 0) return;
  Box box{Dims::filled(source.shape.size(), 0), Dims::filled(source.shape.size(), 1)};
  for (int axis = 0; axis < std::min(source.shape.size(), 4); ++axis) {
    box.extent[axis] = std::min<int64_t>(source.shape[axis], 3);
  }
  Scratch scratch;
  try {
    reader->read(box, scratch);
    for (int axis = 0; axis < source.shape.size(); ++axis) box.origin[axis] = source.shape[axis] - box.extent[axis];
    reader->read(box, scratch);
  } catch (const Error&) {
    std::abort();  // Listing let through a tensor that lies outside its bytes.
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const formats::InputFile file{.path = "input",
                                .bytes = formats::bytes_in_memory(std::string(data, data + size)),
                                .kind = formats::FileKind::TOLERA_FUZZ_PARSER};
  try {
    formats::identify(file.path, file.bytes, size % 2 == 0);
    for (const formats::Entry& entry : list_single_file(file, {.dtype = DType::kBF16})) {
      if (entry.problem.empty()) read_corners(entry.source);
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kFile) std::abort();
  }
  return 0;
}
