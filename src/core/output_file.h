// A file that the user has named for a result. Links are followed, and a device or a pipe is written in place.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tolera {

// Every error is an ErrorKind::kFile that says "cannot write the NOUN to 'PATH'", and why.
class OutputFile {
 public:
  // Refuses at once one of the `inputs`, and what could not be written later.
  OutputFile(std::filesystem::path path, std::string noun, const std::vector<std::filesystem::path>& inputs);

  const std::filesystem::path& path() const { return path_; }
  // With links followed; empty for a device or a pipe.
  const std::filesystem::path& target() const { return target_; }

  // The start of what writing would destroy; empty if there is nothing.
  std::string head(size_t count) const;

  // Whole or not at all. `before_replacing` runs once the content has been written.
  void write(std::string_view content, const std::function<void()>& before_replacing = {}) const;

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  void write_in_place(std::string_view content) const;

  std::filesystem::path path_;
  std::string noun_;
  std::filesystem::path target_;
};

}  // namespace tolera
