// Feeds bytes to the format that TOLERA_FUZZ_FORMAT names, and reads what it lists. Only an Error may come of it.
#include <algorithm>
#include <cstdlib>

#include "core/layout.h"
#include "formats/format_table.h"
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
  const auto is_chosen = [](const formats::Format& format) { return format.name == TOLERA_FUZZ_FORMAT; };
  const auto format = std::find_if(formats::all_formats().begin(), formats::all_formats().end(), is_chosen);
  if (format == formats::all_formats().end()) std::abort();
  const std::optional<DType> dtype = size % 2 == 0 ? std::optional(DType::kBF16) : std::nullopt;
  // Under its usual name, a format does not ask for a sound file first. The chunks of a checkpoint lie beside it.
  const std::string name =
      TOLERA_FUZZ_FOLDER "/input" + std::string(format->extensions.substr(0, format->extensions.find(' ')));
  const formats::InputFile file(name, formats::bytes_in_memory(std::string(data, data + size)), dtype, {});
  try {
    formats::format_of(file);
    if (!format->sniff(file)) return 0;
    formats::Listing listing("input");
    for (const formats::ListedTensor& tensor : list_file(file, *format, listing).tensors) {
      if (tensor.problem.empty()) read_corners(tensor.source);
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kFile) std::abort();
  }
  return 0;
}
