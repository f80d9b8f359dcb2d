// Rewriting and choosing the names of tensors.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/tensor_source.h"
#include "tolera/options.h"

namespace tolera {

// A name in two parts: "out/x" pairs with the other side, and ".npy" is only shown.
struct Name {
  std::string key;
  std::string extension;

  std::string text() const { return key + extension; }
};

Name name_of(const TensorSource& tensor);

// Shell wildcards, where `*` also crosses '/' and '.'. A name always matches itself, brackets and all.
bool matches_glob(const std::string& glob, const Name& name);
// Rules of the form REGEX=TEXT, applied in turn.
class Renamer {
 public:
  explicit Renamer(const std::vector<std::string>& rules);
  Name operator()(Name name) const;

 private:
  struct CompiledRename;
  std::vector<std::shared_ptr<const CompiledRename>> rules_;
};

// What `only` and `skip` say of a name, before or after renaming and whatever its partner is called.
class NameFilter {
 public:
  explicit NameFilter(const PairingOptions& options);

  Name renamed(const Name& name) const { return renamer_(name); }
  bool wants(const Name& name) const { return only_.empty() || matches(only_, name); }
  bool skips(const Name& name) const { return matches(skip_, name); }
  bool leaves_out(const Name& name) const { return skips(name) || !wants(name); }
  // Whether `only` may take a name that starts so.
  bool wants_prefix(const std::string& prefix) const;

 private:
  bool matches(const std::vector<std::string>& globs, const Name& name) const;

  Renamer renamer_;
  std::vector<std::string> only_;
  std::vector<std::string> skip_;
};

// The rule that replaces one literal prefix by another.
std::string prefix_rule(std::string_view from, std::string_view to);

}  // namespace tolera
