#include "formats/zip/zip_directory.h"

#include <algorithm>

#include "formats/limits.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

// The fixed part of each record.
constexpr int64_t kLocalHeaderBytes = 30;
constexpr int64_t kEntryBytes = 46;
constexpr int64_t kZip64EndBytes = 56 + 20;  // with its locator
constexpr int64_t kEndBytes = 22;

uint64_t zip_field(std::string_view record, size_t at, size_t bytes) { return little_endian(record.substr(at, bytes)); }

[[noreturn]] void refuse_archive(std::string_view cause) { refuse("the zip archive is damaged: {}", cause); }

struct ZipDirectory {
  int64_t start;
  int64_t end;
  uint64_t members;  // without zip64, some writers store only the low 16 bits
};

// As in Python, the last end record counts.
ZipDirectory find_zip_directory(const Bytes& file) {
  const int64_t tail_at = std::max<int64_t>(0, file.size() - (kZip64EndBytes + kEndBytes + UINT16_MAX));
  const std::string tail = file.read(tail_at, file.size() - tail_at);

  size_t at = tail.size() < kEndBytes ? std::string::npos : tail.rfind("PK\5\6", tail.size() - kEndBytes);
  if (at == std::string::npos) refuse("the file is truncated: the zip archive has no end record");
  if (at + kEndBytes + zip_field(tail, at + 20, 2) != tail.size()) {
    refuse("the file is truncated, or extra data follows the zip archive");
  }
  uint64_t disk = zip_field(tail, at + 4, 2);
  uint64_t members = zip_field(tail, at + 10, 2);
  uint64_t bytes = zip_field(tail, at + 12, 4);
  uint64_t start = zip_field(tail, at + 16, 4);
  if (at >= kZip64EndBytes && tail.compare(at - kZip64EndBytes, 4, "PK\6\6") == 0) {
    at -= kZip64EndBytes;
    disk = zip_field(tail, at + 16, 4);
    members = zip_field(tail, at + 32, 8);
    bytes = zip_field(tail, at + 40, 8);
    start = zip_field(tail, at + 48, 8);
  }
  if (disk != 0) refuse("it is one part of a split zip archive; join the parts first");
  if (members > kMaxTensors) refuse("the zip archive claims {} members; the limit is {}", members, kMaxTensors);
  const uint64_t end = tail_at + at;
  if (start > end || bytes != end - start) refuse("the zip archive is damaged, or several were written to one file");
  return {static_cast<int64_t>(start), static_cast<int64_t>(end), members};
}

// The numbers that are too large for a directory entry, 8 bytes each.
std::string_view zip64_numbers(std::string_view extra_fields) {
  constexpr uint64_t kZip64Tag = 1;
  while (extra_fields.size() >= 4) {
    const std::string_view data = extra_fields.substr(4, zip_field(extra_fields, 2, 2));
    if (zip_field(extra_fields, 0, 2) == kZip64Tag) return data;
    extra_fields.remove_prefix(4 + data.size());
  }
  return {};
}

struct ZipEntry {
  ZipMember member;
  int64_t header_at;  // the local header precedes the member's data
  int64_t next_entry_at;
};

// Leaves the member's offset open, since only its local header tells that.
ZipEntry read_zip_entry(const Bytes& file, int64_t at, int64_t directory_end) {
  if (directory_end - at < kEntryBytes) refuse_archive("its directory ends inside an entry");
  const std::string entry = file.read(at, kEntryBytes);
  if (!entry.starts_with("PK\1\2")) refuse_archive("its directory holds something that is no entry");
  const int64_t name_bytes = zip_field(entry, 28, 2);
  const int64_t extra_bytes = zip_field(entry, 30, 2);
  const int64_t next = at + kEntryBytes + name_bytes + extra_bytes + zip_field(entry, 32, 2);
  if (next > directory_end) refuse_archive("its directory ends inside an entry");
  const std::string rest = file.read(at + kEntryBytes, name_bytes + extra_bytes);
  const std::string name = rest.substr(0, name_bytes);

  constexpr uint64_t kStored = 0;
  constexpr uint64_t kDeflated = 8;
  const uint64_t method = zip_field(entry, 10, 2);
  if ((zip_field(entry, 8, 2) & 1) != 0) refuse("member {} is encrypted", quote(name));
  if (method != kStored && method != kDeflated) {
    refuse("member {} is compressed with zip method {}; only stored and deflated members can be read", quote(name),
           method);
  }

  std::string_view wide_numbers = zip64_numbers(std::string_view(rest).substr(name_bytes));
  const auto number_at = [&](size_t position) {
    uint64_t number = zip_field(entry, position, 4);
    if (number == UINT32_MAX && wide_numbers.size() >= 8) {
      number = zip_field(wide_numbers, 0, 8);
      wide_numbers.remove_prefix(8);
    }
    if (number > INT64_MAX) refuse("member {} is corrupt: it has a size or an offset of {}", quote(name), number);
    return static_cast<int64_t>(number);
  };
  const int64_t size = number_at(24);
  const int64_t packed_size = number_at(20);
  const int64_t header_at = number_at(42);

  constexpr int64_t kBestDeflateRatio = 1032;
  const bool sizes_agree = method == kDeflated ? size / kBestDeflateRatio <= packed_size : size == packed_size;
  if (!sizes_agree || packed_size > file.size()) {
    refuse("member {} is corrupt: it claims {} bytes, packed into {}", quote(name), size, packed_size);
  }
  return {{.name = name,
           .packed_size = packed_size,
           .size = size,
           .crc = static_cast<uint32_t>(zip_field(entry, 16, 4)),
           .deflated = method == kDeflated},
          header_at,
          next};
}

// Members that share bytes multiply a small file. Bytes before the first member are an earlier archive.
void locate_zip_members(const Bytes& file, std::vector<ZipEntry>& entries, int64_t directory_start) {
  std::vector<ZipEntry*> order;
  order.reserve(entries.size());
  for (ZipEntry& entry : entries) order.push_back(&entry);
  std::sort(order.begin(), order.end(), [](ZipEntry* a, ZipEntry* b) { return a->header_at < b->header_at; });
  if ((order.empty() ? directory_start : order.front()->header_at) != 0) {
    refuse("data precedes the zip archive, so several were written to one file; was np.savez called twice on it?");
  }
  int64_t free_from = 0;
  for (ZipEntry* entry : order) {
    ZipMember& member = entry->member;
    if (entry->header_at < free_from) refuse("member {} is corrupt: it overlaps another", quote(member.name));
    const std::string header = file.read(entry->header_at, kLocalHeaderBytes);
    if (!header.starts_with("PK\3\4")) refuse("member {} is corrupt: it has no header", quote(member.name));
    member.offset = entry->header_at + kLocalHeaderBytes + zip_field(header, 26, 2) + zip_field(header, 28, 2);
    file.require(member.offset, member.packed_size);
    free_from = member.offset + member.packed_size;
    if (free_from > directory_start) refuse("member {} is corrupt: it overlaps the directory", quote(member.name));
  }
}

bool is_folder_or_litter(const ZipMember& member) {
  return (member.name.ends_with('/') && member.size == 0) || member.name.starts_with("__MACOSX/") ||
         member.name.ends_with(".DS_Store");
}

}  // namespace

std::vector<ZipMember> read_zip_directory(const Bytes& file) {
  const ZipDirectory directory = find_zip_directory(file);
  std::vector<ZipEntry> entries;
  for (int64_t at = directory.start; at < directory.end; at = entries.back().next_entry_at) {
    if (entries.size() == kMaxTensors) refuse("the zip archive has more members than the limit of {}", kMaxTensors);
    entries.push_back(read_zip_entry(file, at, directory.end));
  }
  if (directory.members != entries.size() && directory.members != (entries.size() & UINT16_MAX)) {
    refuse_archive(fmt::format("it claims {} members, but lists {}", directory.members, entries.size()));
  }
  locate_zip_members(file, entries, directory.start);

  std::vector<ZipMember> members;
  members.reserve(entries.size());
  for (ZipEntry& entry : entries) {
    if (!is_folder_or_litter(entry.member)) members.push_back(std::move(entry.member));
  }
  return members;
}

}  // namespace tolera::formats
