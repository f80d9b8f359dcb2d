#include "formats/pickle/plain_pickle.h"

#include "formats/limits.h"
#include "formats/npy/npy.h"
#include "formats/pickle/pickle_listing.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

// Protocol 1 has no signature. It opens with a dict, a list, a tuple or a class.
bool may_be_pickle(std::string_view head) { return starts_like_pickle(head) || head.find_first_of("}](c") == 0; }

SavedObject read_to_end(const Bytes& file, int64_t offset, std::string_view writer) {
  SavedObject saved{Pickle(file, offset, max_pickle_memory(file.size())), {}};
  const int64_t extra_bytes = file.size() - offset - saved.pickle.size();
  if (extra_bytes > 0) {
    refuse("{} bytes of extra data follow the pickle; was {} called more than once on one file?", extra_bytes, writer);
  }
  return saved;
}

}  // namespace

bool is_plain_pickle(const InputFile& file) {
  if (!may_be_pickle(file.head.substr(0, 3))) return false;
  try {
    return holds_tensors(Pickle(*file.bytes, 0, max_pickle_memory(file.bytes->size())));
  } catch (const Error&) {
    return false;  // Without a dtype, listing it as raw data names the damage.
  }
}

void list_plain_pickle(const InputFile& file, Listing& listing) {
  list_pickled(read_to_end(*file.bytes, 0, "pickle.dump"), file.dtype, {}, listing);
}

std::string why_pickle_is_unread(const Bytes& file) {
  try {
    read_to_end(file, 0, "pickle.dump");
    return "it is a plain pickle that holds no tensors";
  } catch (const Error& error) {
    return error.what();
  }
}

bool is_npy_of_objects(const InputFile& file) { return start_of_objects_in_npy(file.head).has_value(); }

void list_npy_of_objects(const InputFile& file, Listing& listing) {
  list_array_of_objects(*file.bytes, file.dtype, "", listing);
}

void list_array_of_objects(const Bytes& npy, std::optional<DType> told, const std::string& name, Listing& listing) {
  const SavedObject saved = read_to_end(npy, *start_of_objects_in_npy(npy.head(kHeadBytes)), "np.save");
  if (!holds_tensors(saved.pickle)) {
    refuse("it has object dtype, and none of its objects is an array; save numeric arrays instead");
  }
  list_pickled(saved, told, {.prefix = name}, listing);
}

}  // namespace tolera::formats
