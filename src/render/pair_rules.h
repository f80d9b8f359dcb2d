// The rules by which tensors were paired, and the layouts that were undone.
#pragma once

#include "render/terminal.h"
#include "render/wording.h"

namespace tolera::render {

// Empty if there is no rule. Of too many, those with a layout and with more tensors are kept.
std::vector<std::string> rule_lines(const Report& report, size_t most_lines, Painter paint);

// The same for the page.
std::vector<Remark> rule_remarks(const Report& report, size_t most);

// A long list of indices is cut short.
std::string layout_text(const std::string& layout);

}  // namespace tolera::render
