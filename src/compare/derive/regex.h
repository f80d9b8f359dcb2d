// Regular expressions over bytes, in ECMAScript's dialect, whose matching always ends.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tolera {

// Errors state only their cause. Safe from any thread.
class Substitution {
 public:
  // The replacement may hold $1 or \1 for a group, $& for the match, and $$ for a dollar.
  Substitution(std::string_view pattern, std::string_view replacement);

  // Replaces every match; empty if there is none.
  std::optional<std::string> apply(std::string_view text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace tolera
