// What the terminal and the page say of a whole run, beside the verdict.
#pragma once

#include "render/wording.h"

namespace tolera::render {

// Such a warning tells how its tensor was judged, and so belongs to the explanation of a failure.
bool is_on_calibration(const Caveat& caveat);

// "start here", with the hints on that tensor. Empty if the report names none.
std::vector<Remark> start_remarks(const Report& report);

// Without `all`, only the first few of many.
std::vector<Remark> caveat_remarks(const Report& report, bool all);

// Logits, the floor, caveats, warnings, hints and what was left out.
std::vector<Remark> remarks_on(const Report& report, bool all);

}  // namespace tolera::render
