// The files beside an ONNX model that hold its larger tensors.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>

#include "formats/listing.h"

namespace tolera::formats {

struct ExternalData {
  std::string location;
  int64_t offset = 0;
  int64_t length = 0;  // 0 if it is not given
};

class ExternalFiles {
 public:
  ExternalFiles(std::filesystem::path model, Listing& listing) : model_(std::move(model)), listing_(listing) {}

  // Opens the file on first use. Trouble with it is refused here: it would be the same for each of its tensors.
  void open(const std::string& location);
  // Of a tensor of `bytes`, in a file that has been opened.
  FileLocation place_of(const ExternalData& data, int64_t bytes);

 private:
  struct DataFile {
    Reopen reopen;
    int64_t size = 0;
  };

  std::filesystem::path model_;
  Listing& listing_;
  std::unordered_map<std::string, DataFile> files_;
  int64_t stored_bytes_ = 0;
  int64_t used_bytes_ = 0;
};

}  // namespace tolera::formats
