#include "formats/helpers.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "core/fail.h"
#include "core/layout.h"
#include "core/number.h"

namespace tolera::test {

namespace fs = std::filesystem;

fs::path fixture(std::string_view name) { return fs::path(TOLERA_FIXTURES) / name; }

std::string content_of(const fs::path& path) {
  std::string content(fs::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(content.data(), std::ssize(content));
  return content;
}

std::string little_endian(uint64_t value, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i, value >>= 8) text += static_cast<char>(value);
  return text;
}

std::string npy(std::string_view header, std::string_view data) {
  return fmt::format("\x93NUMPY{}{}{}{}", little_endian(1, 2), little_endian(header.size(), 2), header, data);
}

std::string npy_of_bytes(std::string_view data) {
  return npy(fmt::format("{{'descr': '|u1', 'fortran_order': False, 'shape': ({},), }}\n", data.size()), data);
}

std::string safetensors(std::string_view header, std::string_view data) {
  return fmt::format("{}{}{}", little_endian(header.size(), 8), header, data);
}

std::string safetensors_of_bytes(const Members& tensors) {
  std::string header;
  std::string data;
  for (const auto& [name, bytes] : tensors) {
    header += fmt::format(R"({}"{}":{{"dtype":"U8","shape":[{}],"data_offsets":[{},{}]}})", header.empty() ? "{" : ",",
                          name, bytes.size(), data.size(), data.size() + bytes.size());
    data += bytes;
  }
  return safetensors(header + "}", data);
}

std::string stored_zip(const Members& members) {
  const auto zeros = [](int count) { return std::string(count, '\0'); };
  std::string body;
  std::string directory;
  for (const auto& [name, data] : members) {
    const std::string size = little_endian(data.size(), 4);
    const std::string fields =
        fmt::format("{}{}{}{}{}", little_endian(20, 14), size, size, little_endian(name.size(), 2), zeros(2));
    directory += fmt::format("PK\1\2{}{}{}{}{}", zeros(2), fields, zeros(10), little_endian(body.size(), 4), name);
    body += fmt::format("PK\3\4{}{}{}", fields, name, data);
  }
  const std::string count = little_endian(members.size(), 2);
  return fmt::format("{}{}PK\5\6{}{}{}{}{}{}", body, directory, zeros(4), count, count,
                     little_endian(directory.size(), 4), little_endian(body.size(), 4), zeros(2));
}

Lines contents(const fs::path& path, const OpenOptions& options) {
  Lines lines;
  Scratch scratch;
  for (const TensorSource& source : open_tensors(path, options).tensors) {
    std::string& line = lines.emplace_back(fmt::format("{} {}{}:", source.name, source.dtype, source.shape));
    const auto reader = source.open(source.shape);
    if (element_count(source.shape) == 0) continue;
    const View view = reader->read({Dims::filled(source.shape.size(), 0), source.shape}, scratch);
    for (int64_t i = 0; i < element_count(view.shape); ++i) {
      const int64_t offset = offset_of(unravel(i, view.shape), view.strides) * size_of(view.dtype);
      const Number number = load_number(view.dtype, static_cast<const char*>(view.data) + offset);
      const auto* complex = std::get_if<std::complex<double>>(&number);
      line += fmt::format(" {:g}", to_double(number));
      if (complex != nullptr && complex->imag() != 0) line += fmt::format("{:+g}i", complex->imag());
    }
  }
  return lines;
}

std::string refusal(const fs::path& path, const OpenOptions& options) {
  try {
    contents(path, options);
  } catch (const Error& error) {
    const std::string message = error.what();
    EXPECT_EQ(error.kind(), ErrorKind::kFile) << message;
    EXPECT_TRUE(message.starts_with(path.native())) << message;
    return message.substr(path.native().size());
  }
  return "(no error)";
}

OpenOptions skipping(Lines names) {
  const auto is_listed = [names = std::move(names)](std::string_view name) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  return {.skip = is_listed,
          .skip_file = [=](const fs::path& path) { return path.has_extension() && is_listed(path.native()); }};
}

OpenOptions skipping_all_but(std::string name) {
  return {.skip = [name = std::move(name)](std::string_view other) { return other != name; }};
}

FileTest::FileTest() {
  std::string pattern = fs::temp_directory_path() / "tolera-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  folder = pattern;
}

FileTest::~FileTest() {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

fs::path FileTest::write(const fs::path& name, std::string_view content) const {
  fs::path path = folder / name;
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

}  // namespace tolera::test
