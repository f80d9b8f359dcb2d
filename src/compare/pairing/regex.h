// Regular expressions over bytes, in ECMAScript's dialect, whose matching always ends.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tolera {

// Errors state only their cause. Safe from any thread.
class Regex {
 public:
  explicit Regex(std::string_view pattern);

  // Replaces every match; empty if there is none. The replacement may hold $1 to $99, $&, $`, $' and $$.
  std::optional<std::string> replace(std::string_view text, std::string_view replacement) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace tolera
