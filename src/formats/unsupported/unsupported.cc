#include "formats/unsupported/unsupported.h"

#include "formats/refuse.h"

namespace tolera::formats {

bool is_empty(const InputFile& file) { return file.head.empty(); }

void refuse_empty(const InputFile& /*file*/, Listing& /*listing*/) { refuse("the file is empty"); }

bool is_lfs_pointer(const InputFile& file) { return after_blanks(file.head).starts_with("version https://git-lfs"); }

void refuse_lfs_pointer(const InputFile& /*file*/, Listing& /*listing*/) {
  refuse("it is a Git LFS pointer, not the data; run `git lfs pull`");
}

bool is_link_as_text(const InputFile& file) {
  return file.head.starts_with("../") && file.head.find("../blobs/") != std::string::npos;
}

void refuse_link_as_text(const InputFile& file, Listing& /*listing*/) {
  refuse("it is a link to {} that copying has turned into text; copy it again with `cp -L`", quote(file.head));
}

bool is_web_page(const InputFile& file) {
  const std::string start = lower_case(after_blanks(file.head).substr(0, 16));
  return start.starts_with("<!doctype html") || start.starts_with("<html");
}

void refuse_web_page(const InputFile& /*file*/, Listing& /*listing*/) {
  refuse("it is an HTML web page, not the data; download the file again from its direct link");
}

// Lines of key=value, up to a line "$End".
bool is_atb_dump(const InputFile& file) {
  std::string_view head = file.head;
  for (int lines = 0;; ++lines) {
    const std::string_view line = head.substr(0, head.find('\n'));
    if (line == "$End" || line == "$End\r") return lines > 0;
    if (line.size() == head.size() || line.find('=') == std::string_view::npos) return false;
    head.remove_prefix(line.size() + 1);
  }
}

void refuse_atb_dump(const InputFile& /*file*/, Listing& /*listing*/) {
  refuse("it is a dump of Ascend's ATB library, which is not supported; convert it to npy");
}

bool is_hdf5(const InputFile& file) { return file.head.starts_with("\x89HDF"); }

void refuse_hdf5(const InputFile& /*file*/, Listing& /*listing*/) {
  refuse("it is an HDF5 file, which is not supported; convert it to npz or safetensors");
}

}  // namespace tolera::formats
