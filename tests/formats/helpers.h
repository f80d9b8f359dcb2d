// Writes files byte by byte, and shows what the readers make of them as text.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "formats/open.h"

namespace tolera::test {

using Lines = std::vector<std::string>;
using Members = std::vector<std::pair<std::string, std::string>>;

// One of the files that write_fixtures.py made with the real writers.
std::filesystem::path fixture(std::string_view name);
std::string content_of(const std::filesystem::path& path);

std::string little_endian(uint64_t value, int bytes);
std::string npy(std::string_view header, std::string_view data);
std::string npy_of_bytes(std::string_view data);
std::string safetensors(std::string_view header, std::string_view data);
// Each member is a tensor of u8.
std::string safetensors_of_bytes(const Members& tensors);
std::string stored_zip(const Members& members);

// "name f32[2]: 0 1" for each tensor.
Lines contents(const std::filesystem::path& path, const OpenOptions& options = {});
// The error from listing and reading everything. It must be a file error that starts with the path.
std::string refusal(const std::filesystem::path& path, const OpenOptions& options = {});
OpenOptions skipping(Lines names);
OpenOptions skipping_all_but(std::string name);

class FileTest : public testing::Test {
 protected:
  FileTest();
  ~FileTest() override;

  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;
  std::filesystem::path write(std::string_view content) const { return write("file", content); }

  std::filesystem::path folder;
};

}  // namespace tolera::test

#define EXPECT_SAYS(message, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, message)
