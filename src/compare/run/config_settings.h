// The settings of two models, each in a config or in GGUF's metadata.
#pragma once

#include "compare/run/setting_judge.h"

namespace tolera {

// Both are of one kind.
void compare_configs(const SettingsFile& actual, const SettingsFile& expected, SettingJudge& judge);

// One of each kind, in either order. `gguf_tensors` are those beside the metadata.
void compare_gguf_with_config(const SettingsFile& actual, const SettingsFile& expected,
                              std::span<const TensorSource> gguf_tensors, SettingJudge& judge);

}  // namespace tolera
