// The one way to write a file: it is replaced whole or not at all. Failures throw std::system_error.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "core/signal_delay.h"

namespace tolera {

// The new contents have no name until `commit`, so a process that ends leaves nothing behind. A file system without
// unnamed files, such as NFS, gets a draft named ".HEX.partial" instead. While a draft has a name, a signal
// that ends the process waits until it is gone.
class Replacement {
 public:
  // If `target` is a link, the link itself is replaced.
  explicit Replacement(const std::filesystem::path& target);
  ~Replacement();
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  void append(std::string_view data) const;
  // The file keeps the permissions of the one that it replaces.
  void commit();

 private:
  // Returns 0 or an errno.
  int link_as(const std::filesystem::path& name) const;

  std::filesystem::path target_;
  std::filesystem::path draft_;
  int descriptor_ = -1;
  bool draft_exists_ = false;
  std::optional<SignalDelay> delay_;
};

// Returns 0 or an errno.
int write_all(int descriptor, std::string_view data);

}  // namespace tolera
