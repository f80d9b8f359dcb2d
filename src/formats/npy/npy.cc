#include "formats/npy/npy.h"

#include <charconv>

#include "core/advice.h"
#include "formats/limits.h"
#include "formats/refuse.h"

namespace tolera::formats {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr size_t kLengthAt = 8;

struct Header {
  std::optional<std::string_view> descr;
  std::optional<bool> fortran_order;
  std::optional<Dims> shape;
};

// The header is a Python literal, spaced and quoted as each writer likes.
class NpyHeaderParser {
 public:
  explicit NpyHeaderParser(std::string_view text) : rest_(text) {}

  Header parse() {
    Header header;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = string();
      expect(":");
      if (key == "descr" && !header.descr) {
        if (accept("[") || accept("(")) refuse("it has a structured dtype; save each field as an array of its own");
        header.descr = string();
      } else if (key == "fortran_order" && !header.fortran_order) {
        header.fortran_order = accept("True");
        if (!*header.fortran_order) expect("False");
      } else if (key == "shape" && !header.shape) {
        header.shape = shape();
      } else {
        refuse("the npy header is damaged: the key {} is unknown or repeated", quote(key));
      }
      if (!accept(",") && !rest_.starts_with('}')) damaged("',' or '}'");
    }
    skip_blanks();
    if (!rest_.empty()) damaged("its end");
    if (!header.descr || !header.fortran_order || !header.shape) {
      refuse("the npy header is damaged: it lacks 'descr', 'fortran_order' or 'shape'");
    }
    return header;
  }

 private:
  [[noreturn]] static void damaged(std::string_view wanted) {
    refuse("the npy header is damaged: expected {}", wanted);
  }

  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(std::string_view(" \t\r\n\0", 5)), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) damaged(quote(token));
  }

  std::string_view string() {
    accept("u");
    const char mark = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const size_t end = rest_.find(mark);
    if (mark == '\0' || end == std::string_view::npos) damaged("a string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  Dims shape() {
    Dims dims;
    expect("(");
    while (!accept(")")) {
      if (dims.size() == kMaxRank) refuse("it has more dimensions than the limit of {}", kMaxRank);
      int64_t size = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (error != std::errc()) damaged("a dimension below 2^63");
      rest_.remove_prefix(end - rest_.data());
      dims.push_back(size);
      accept("L");
      if (!accept(",") && !rest_.starts_with(')')) damaged("',' or ')'");
    }
    return dims;
  }

  std::string_view rest_;
};

constexpr std::pair<std::string_view, DType> kCodes[] = {
    {"b1", DType::kBool}, {"?", DType::kBool}, {"i1", DType::kI8},  {"i2", DType::kI16}, {"i4", DType::kI32},
    {"i8", DType::kI64},  {"u1", DType::kU8},  {"u2", DType::kU16}, {"u4", DType::kU32}, {"u8", DType::kU64},
    {"f2", DType::kF16},  {"f4", DType::kF32}, {"f8", DType::kF64}, {"c8", DType::kC64}, {"c16", DType::kC128},
};

}  // namespace

bool is_npy(const InputFile& file) { return file.head.starts_with(kNpyMagic); }

void list_npy(const InputFile& file, Listing& listing) {
  const Bytes& bytes = *file.bytes;
  const auto head = [&](int64_t count) { return bytes.head(count); };
  StoredTensor tensor = locate_npy(head, bytes.size(), {bytes.reopener()}, file.dtype);
  listing.add("", [&] { return std::move(tensor); });
}

std::optional<int64_t> start_of_objects_in_npy(std::string_view head) {
  // Only NumPy writes these, and always so.
  const size_t descr_at = head.find("{'descr': '|O'");
  if (!head.starts_with(kNpyMagic) || (descr_at != kLengthAt + 2 && descr_at != kLengthAt + 4)) return std::nullopt;
  const auto start = static_cast<int64_t>(descr_at + little_endian(head.substr(kLengthAt, descr_at - kLengthAt)));
  return start < std::ssize(head) ? std::optional(start) : std::nullopt;
}

DType numpy_dtype(std::string_view descr, std::optional<DType> told) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  for (const auto& [known, dtype] : kCodes) {
    if (code == known) return dtype;
  }
  const std::string shown = quote(descr);
  if (code == "V2") {
    if (told == DType::kBF16) return *told;
    refuse("its dtype {} is an untyped 2-byte void, which is how NumPy saves bfloat16; give {}", shown,
           advice::with_word("--dtype", "bf16"));
  }
  if (code == "V1" || code == "f1") {
    if (told && size_of(*told) == 1) return *told;
    if (code == "f1") {
      refuse("its dtype {} is how NumPy saves float8_e5m2; give {}", shown, advice::with_word("--dtype", "f8e5m2"));
    }
    refuse("its dtype {} is an untyped 1-byte void; give a one-byte {}, such as f8e4m3fn", shown,
           advice::name("--dtype"));
  }
  if (code == "f12" || code == "f16" || code == "c24" || code == "c32") {
    refuse("it has the long double dtype {}, whose layout depends on the machine; save it as float64", shown);
  }
  if (code.starts_with('O')) refuse("it has object dtype (pickled Python objects); save numeric arrays instead");
  if (code.find_first_of("US") == 0) refuse("it has the string dtype {}, and only numbers can be compared", shown);
  if (code.find_first_of("Mm") == 0) refuse("it has the date or time dtype {}; save it as int64", shown);
  if (code.starts_with('V')) refuse("it has the structured or void dtype {}, which is not supported", shown);
  refuse("its dtype {} is not supported", shown);
}

StoredTensor locate_npy(const std::function<std::string(int64_t)>& head, int64_t size, FileLocation place,
                        std::optional<DType> told) {
  constexpr int64_t kUsualHeaderBytes = 256;
  std::string start = head(kUsualHeaderBytes);
  if (!start.starts_with(kNpyMagic)) refuse("it is not a NumPy array");
  if (start.size() < kLengthAt + 4) refuse("the file is truncated inside its npy header");
  const int version = static_cast<uint8_t>(start[kNpyMagic.size()]);
  if (version < 1 || version > 3) refuse("npy version {} is not supported", version);
  const size_t length_bytes = version == 1 ? 2 : 4;
  const auto length = static_cast<int64_t>(little_endian(start.substr(kLengthAt, length_bytes)));
  if (length > kMaxNpyHeaderBytes) {
    refuse("the npy header has {} bytes; the limit is {} (1 MiB)", length, kMaxNpyHeaderBytes);
  }
  const int64_t data_at = kLengthAt + length_bytes + length;
  if (data_at > size) refuse("the file is truncated inside its npy header");
  if (data_at > std::ssize(start)) start = head(data_at);

  const Header header = NpyHeaderParser(std::string_view(start).substr(kLengthAt + length_bytes, length)).parse();
  const DType dtype = numpy_dtype(*header.descr, told);
  const Dims& shape = *header.shape;
  const int64_t needed = dense_byte_count(dtype, shape);
  const int64_t present = size - data_at;
  if (present < needed) {
    refuse("the file is truncated: {} {} needs {} bytes of data, but there are {}", dtype, shape, needed, present);
  }
  if (present > needed) {
    refuse("{} bytes of extra data follow the array; was np.save called more than once on one file?", present - needed);
  }
  place.offset += data_at;
  return {.layout = {dtype, shape, *header.fortran_order ? fortran_strides(shape) : dense_strides(shape)},
          .place = std::move(place),
          .big_endian = header.descr->starts_with('>')};
}

}  // namespace tolera::formats
