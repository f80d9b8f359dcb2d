#include "core/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "core/fail.h"
#include "core/replacement.h"

namespace tolera {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path, std::string noun, const std::vector<fs::path>& inputs)
    : path_(std::move(path)), noun_(std::move(noun)) {
  std::error_code error;
  for (const fs::path& input : inputs) {
    if (fs::equivalent(path_, input, error)) refuse("it is an input");
  }
  const fs::file_status status = fs::status(path_, error);
  if (!fs::status_known(status)) refuse(error.message());
  if (fs::is_directory(status) || !path_.has_filename()) refuse("it names no file");
  if (fs::is_other(status)) return;

  target_ = fs::weakly_canonical(fs::absolute(path_), error);
  if (error) refuse(error.message());
  if (fs::exists(status) && access(target_.c_str(), W_OK) != 0) refuse(std::strerror(errno));
  if (access((target_.parent_path() / "").c_str(), W_OK | X_OK) != 0) refuse(std::strerror(errno));
}

std::string OutputFile::head(size_t count) const {
  if (target_.empty()) return "";
  std::string head(count, '\0');
  std::FILE* const file = std::fopen(target_.c_str(), "rbe");
  if (file == nullptr && errno == ENOENT) return "";
  if (file == nullptr) refuse(std::strerror(errno));
  head.resize(std::fread(head.data(), 1, count, file));
  const int error = std::ferror(file) != 0 ? errno : 0;
  std::fclose(file);
  if (error != 0) refuse(std::strerror(error));
  return head;
}

void OutputFile::write(std::string_view content, const std::function<void()>& before_replacing) const {
  if (target_.empty()) return write_in_place(content);
  try {
    Replacement replacement(target_);
    replacement.append(content);
    if (before_replacing) before_replacing();
    replacement.commit();
  } catch (const std::system_error& error) {
    refuse(error.code().message());
  }
}

void OutputFile::write_in_place(std::string_view content) const {
  const int descriptor = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) refuse(std::strerror(errno));
  const int error = write_all(descriptor, content);
  ::close(descriptor);
  if (error != 0) refuse(std::strerror(error));
}

void OutputFile::refuse(std::string_view cause) const {
  fail(ErrorKind::kFile, "cannot write the {} to '{}': {}", noun_, path_.native(), cause);
}

}  // namespace tolera
