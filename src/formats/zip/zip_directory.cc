#include "formats/zip/zip_directory.h"

#include <zip.h>

#include <algorithm>
#include <exception>

#include "formats/limits.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

constexpr size_t kEndBytes = 22;
constexpr size_t kZip64Bytes = 56 + 20;                               // its end record and the locator of that
constexpr int64_t kTailBytes = kZip64Bytes + kEndBytes + UINT16_MAX;  // where an end record is looked for

// libzip would read a directory of any length, and would take one of two archives in a row for the whole file.
// Returns where the last archive's directory starts.
int64_t check_end_record(const Bytes& file) {
  const int64_t tail_at = std::max<int64_t>(0, file.size() - kTailBytes);
  const std::string tail = file.read(tail_at, file.size() - tail_at);
  const auto field = [&](size_t at, size_t bytes) { return little_endian(std::string_view(tail).substr(at, bytes)); };

  size_t at = tail.size() < kEndBytes ? std::string::npos : tail.rfind("PK\5\6", tail.size() - kEndBytes);
  if (at == std::string::npos) refuse("the file is truncated: the zip archive has no end record");
  if (at + kEndBytes + field(at + 20, 2) != tail.size()) {
    refuse("the file is truncated, or extra data follows the zip archive");
  }
  uint64_t directory_bytes = field(at + 12, 4);
  uint64_t directory_at = field(at + 16, 4);
  if (at >= kZip64Bytes && tail.compare(at - kZip64Bytes, 4, "PK\6\6") == 0) {
    at -= kZip64Bytes;
    const uint64_t members = field(at + 32, 8);
    if (members > kMaxTensors) refuse("the zip archive claims {} members; the limit is {}", members, kMaxTensors);
    directory_bytes = field(at + 40, 8);
    directory_at = field(at + 48, 8);
  }
  if (directory_at > tail_at + at || directory_bytes != tail_at + at - directory_at) {
    refuse("the zip archive is damaged, or several were written to one file");
  }
  return static_cast<int64_t>(directory_at);
}

// Of several end records in the tail, libzip takes the one that it finds most consistent, while Python takes the last.
// If it took an earlier one, that lies between the members and the last directory.
void check_for_later_archive(const Bytes& file, const std::vector<ZipMember>& members, int64_t directory_at) {
  int64_t gap_at = std::max<int64_t>(0, file.size() - kTailBytes);
  for (const ZipMember& member : members) gap_at = std::max(gap_at, member.offset + member.packed_size);
  if (gap_at < directory_at && file.read(gap_at, directory_at - gap_at).find("PK\5\6") != std::string::npos) {
    refuse("several zip archives were written to one file; was np.savez called more than once on it?");
  }
}

// Serves the file to libzip. libzip has no call that tells where a member's data starts, but reading shows it.
struct Source {
  const Bytes& file;
  int64_t position = 0;
  int64_t last_read_at = 0;
  std::exception_ptr failure;

  zip_int64_t answer(void* data, zip_uint64_t length, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = file.size();
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_READ: {
        const auto count = static_cast<int64_t>(std::min<uint64_t>(length, file.size() - position));
        file.read(position, count, data);
        last_read_at = std::exchange(position, position + count);
        return count;
      }
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t target = zip_source_seek_compute_offset(position, file.size(), data, length, nullptr);
        if (target >= 0) position = target;
        return target < 0 ? -1 : 0;
      }
      case ZIP_SOURCE_TELL:
        return position;
      case ZIP_SOURCE_ERROR:
        static_cast<int*>(data)[0] = ZIP_ER_INCONS;
        static_cast<int*>(data)[1] = 0;
        return 2 * sizeof(int);
      default:
        return 0;
    }
  }

  static zip_int64_t callback(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    try {
      return static_cast<Source*>(self)->answer(data, length, command);
    } catch (...) {
      static_cast<Source*>(self)->failure = std::current_exception();
      return -1;
    }
  }
};

class Archive {
 public:
  explicit Archive(const Bytes& file) : source_{file} {
    zip_error_t error;
    zip_error_init(&error);
    const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> release(&error, zip_error_fini);
    zip_source_t* source = zip_source_function_create(Source::callback, &source_, &error);
    if (source != nullptr) zip_.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
    if (zip_ == nullptr) {
      zip_source_free(source);
      failed(&error);
    }
  }

  int64_t count() const { return zip_get_num_entries(zip_.get(), 0); }

  ZipMember member(int64_t index) {
    zip_stat_t status;
    if (zip_stat_index(zip_.get(), index, 0, &status) != 0) failed(zip_get_error(zip_.get()));
    ZipMember member{.name = status.name,
                     .packed_size = static_cast<int64_t>(status.comp_size),
                     .size = static_cast<int64_t>(status.size),
                     .crc = status.crc,
                     .deflated = status.comp_method == ZIP_CM_DEFLATE};
    if (status.encryption_method != ZIP_EM_NONE) refuse("member {} is encrypted", quote(member.name));
    if (!member.deflated && status.comp_method != ZIP_CM_STORE) {
      refuse("member {} is compressed with zip method {}; only stored and deflated members can be read",
             quote(member.name), status.comp_method);
    }
    constexpr uint64_t kBestDeflateRatio = 1032;
    const bool sizes_agree =
        member.deflated ? status.size / kBestDeflateRatio <= status.comp_size : status.size == status.comp_size;
    if (!sizes_agree || member.size < 0 || status.comp_size > static_cast<uint64_t>(source_.file.size())) {
      refuse("member {} is corrupt: it claims {} bytes, packed into {}", quote(member.name), status.size,
             status.comp_size);
    }
    if (member.packed_size > 0) member.offset = data_offset(index);
    source_.file.require(member.offset, member.packed_size);
    return member;
  }

 private:
  int64_t data_offset(int64_t index) {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> data(zip_fopen_index(zip_.get(), index, ZIP_FL_COMPRESSED),
                                                                  zip_fclose);
    if (data == nullptr) failed(zip_get_error(zip_.get()));
    char first = 0;
    if (zip_fread(data.get(), &first, 1) != 1) failed(zip_file_get_error(data.get()));
    if (source_.position != source_.last_read_at + 1) refuse("this libzip reads ahead, so members cannot be located");
    return source_.last_read_at;
  }

  [[noreturn]] void failed(zip_error_t* error) const {
    if (source_.failure) std::rethrow_exception(source_.failure);
    if (zip_error_code_zip(error) == ZIP_ER_MEMORY) throw std::bad_alloc();
    if (zip_error_code_zip(error) == ZIP_ER_EXISTS) refuse("a member's name occurs twice in the zip archive");
    refuse("the zip archive is damaged: {}", zip_error_strerror(error));
  }

  Source source_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_{nullptr, zip_discard};
};

// Members that share bytes multiply a small file. Bytes before the first member are an earlier archive.
void check_placement(const Bytes& file, const std::vector<ZipMember>& members) {
  constexpr int64_t kLocalHeaderBytes = 30;
  std::vector<const ZipMember*> order;
  const bool first_is_empty = !members.empty() && members.front().packed_size == 0;
  for (const ZipMember& member : members) {
    if (member.packed_size > 0) order.push_back(&member);
  }
  if (order.empty()) return;
  std::sort(order.begin(), order.end(), [](const ZipMember* a, const ZipMember* b) { return a->offset < b->offset; });
  const std::string header = file.read(0, kLocalHeaderBytes);
  auto free_from = static_cast<int64_t>(kLocalHeaderBytes + little_endian(header.substr(26, 2)) +
                                        little_endian(header.substr(28, 2)));
  if (!first_is_empty && order.front()->offset > free_from) {
    refuse("data precedes the zip archive; were several written to one file?");
  }
  for (const ZipMember* member : order) {
    if (member->offset < free_from) refuse("member {} is corrupt: it overlaps another", quote(member->name));
    free_from = member->offset + member->packed_size;
  }
}

}  // namespace

std::vector<ZipMember> read_zip_directory(const Bytes& file) {
  const int64_t directory_at = check_end_record(file);
  Archive archive(file);
  std::vector<ZipMember> members;
  members.reserve(archive.count());
  for (int64_t index = 0; index < archive.count(); ++index) members.push_back(archive.member(index));
  check_placement(file, members);
  check_for_later_archive(file, members, directory_at);
  std::erase_if(members, [](const ZipMember& member) {
    return (member.name.ends_with('/') && member.size == 0) || member.name.starts_with("__MACOSX/") ||
           member.name.ends_with(".DS_Store");
  });
  return members;
}

}  // namespace tolera::formats
