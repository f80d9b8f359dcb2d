// Writes the files that follow from the operators' definitions, or checks that those in the repository are current.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "ops/registry.h"
#include "outputs.h"

namespace {

namespace fs = std::filesystem;
using namespace tolera::generate;

std::string contents_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// Returns the number of files that are, or were, out of date.
int update(const fs::path& root, bool writes) {
  Files files;
  for (const auto add : {add_c_interface, add_cpp_api, add_python_module, add_reference_page})
    add(tolera::ops::all_ops(), files);
  const Read read = [&](const std::string& path) { return contents_of(root / path); };
  add_promised_names(tolera::ops::all_ops(), read, files);

  int stale_count = 0;
  for (const auto& [path, text] : files) {
    if (contents_of(root / path) == text) continue;
    ++stale_count;
    fmt::print("{} {}\n", writes ? "writing" : "out of date:", path);
    if (!writes) continue;
    fs::create_directories((root / path).parent_path());
    if (!(std::ofstream(root / path) << text << std::flush)) throw std::runtime_error("cannot write " + path);
  }
  // Every header in this folder is generated.
  for (const fs::directory_entry& header : fs::directory_iterator(root / "include/aclnnop")) {
    const std::string path = "include/aclnnop/" + header.path().filename().string();
    if (files.contains(path)) continue;
    ++stale_count;
    fmt::print("{} {}\n", writes ? "removing" : "left over:", path);
    if (writes) fs::remove(header.path());
  }
  return stale_count;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view mode = argc == 3 ? argv[1] : "";
  if (mode != "write" && mode != "check") throw std::runtime_error("usage: tolera_generate write|check REPOSITORY");
  if (update(argv[2], mode == "write") == 0 || mode == "write") return 0;
  std::puts("Run `make generate`.");
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
