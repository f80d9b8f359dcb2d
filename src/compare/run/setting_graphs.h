// Compares the graphs of ONNX, TorchScript and exported programs.
#pragma once

#include "compare/run/setting_judge.h"

namespace tolera {

void compare_graphs(const std::vector<GraphNode>& actual, const std::vector<GraphNode>& expected, SettingJudge& judge);

}  // namespace tolera
