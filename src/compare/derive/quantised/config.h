// What the configs of the many quantisers say of a module, in one vocabulary.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compare/derive/regex.h"
#include "core/tensor_set.h"

namespace tolera::quantised {

struct JsonTree;

// In a block's extent: all of the axis.
inline constexpr int64_t kWholeAxis = -1;

// What is not stated is empty.
struct Scheme {
  std::string method{};  // such as "gptq"
  std::string format{};  // the method's own word for a variant, in lower case: "gptq_v2", "gemm", "nvfp4"
  std::optional<int> bits{};
  std::optional<Dims> block{};  // how many rows and columns share a scale
  std::optional<bool> is_symmetric{};
  std::optional<bool> is_float{};
  std::optional<bool> has_group_index{};
  bool has_power_scales = false;
  bool is_excluded = false;  // the module is not to be quantised

  friend bool operator==(const Scheme&, const Scheme&) = default;
};

class Config {
 public:
  Config() = default;
  // Earlier files take precedence. A damaged one is a Fault.
  explicit Config(std::span<const ConfigFile> files);

  const std::string& method() const { return base_.method; }
  // Whether it is the config of a transformers model, and says nothing of quantisation.
  bool is_of_plain_model() const { return is_of_model_ && method().empty(); }
  // One scheme, or several where the config chooses by the module's class, which a checkpoint does not record.
  std::vector<Scheme> schemes_for(const std::string& module) const;

 private:
  void read_overrides(const JsonTree& section);
  void read_groups(const JsonTree& section);
  void add_target(const std::string& target, const Scheme& scheme);
  void add_pattern(const std::string& pattern, const Scheme& scheme);

  Scheme base_;
  bool is_of_model_ = false;
  std::map<std::string, Scheme> by_name_;
  std::vector<std::pair<Substitution, Scheme>> by_pattern_;
  std::vector<Scheme> by_class_;
};

}  // namespace tolera::quantised
