// A report as text, JSON or HTML. Whatever bytes a tensor's name holds, it stays text in each.
#pragma once

#include <string>
#include <string_view>

#include "tolera/export.h"
#include "tolera/report.h"

namespace tolera {

struct TextStyle {
  bool color = false;  // ANSI escapes, for a terminal
  bool all = false;    // list and explain every tensor, however many there are
};

// A verdict, a table of the tensors and an explanation of each failure.
TOLERA_API std::string render_text(const Report& report, const TextStyle& style = {});

// A line for each caveat, or for the first few of many. Empty if there are none.
TOLERA_API std::string render_caveats(const Report& report);

// Follows docs/report.schema.json.
TOLERA_API std::string render_json(const Report& report);

// One self-contained page. `title` says what was compared.
TOLERA_API std::string render_html(const Report& report, std::string_view title = {});

}  // namespace tolera
