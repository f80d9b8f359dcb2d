// docs/operators.md
#include <fmt/core.h>

#include "acl/entries/facts.h"
#include "layout.h"
#include "outputs.h"

namespace tolera::generate {
namespace {

constexpr std::string_view kIntroduction = R"(# Operators

Each operator is a function of the [C++ API](cpp.md), and has the entries of the [C interface](aclnn.md) that its table
lists. `tolera ops NAME` prints the same facts, but the command that `pip` installs leaves out the C entries and the
chips. C++ and Python take all the `dtypes`; a C entry that takes fewer says "only".
The rows about chips matter only when `TOLERA_SOC` names one of them.

Names and the order of arguments are PyTorch's, where it has the operator. Element-wise functions such as `exp`, `pow` and
`gelu` are within **4 ulp in f32** on their whole domain; f16 and bf16 are computed in f32 or wider and rounded again. f64 is
as close, except where a formula feeds a rounded value to an exponential or cancels: in the far tails of `gelu`, `elu` and
`softplus`, and near 0 in `logaddexp`. Random values come from Philox4x32-10, and depend only on the seed, the offset and
the row-major position; the same seed gives the same values in every call.

**Warning: DataCompare never counts NaN.** It follows its own f32 formula, under which an output that is all NaN scores
0 mismatches, and so does anything against an infinite `x2`. To check results, use `is_close`, `equal` or `compare`.

)";

// Keeps formulas from being read as emphasis, tags or tables.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '*' || letter == '|' || letter == '<') result += '\\';
    result += letter;
  }
  return result;
}

}  // namespace

void add_reference_page(const Ops& ops, Files& files) {
  std::string links;
  std::string sections;
  for (const ops::OpDef* op : ops) {
    links += fmt::format("[{0}](#{0}) ", op->name);
    sections += fmt::format("\n## {}\n\n`{}`\n\n{}\n\n| | |\n|---|---|\n", op->name, render::signature_of(*op),
                            escaped(op->doc));
    for (const render::Fact& fact : acl::facts_of(*op))
      sections += fmt::format("| {} | {} |\n", fact.label, escaped(fact.text));
  }
  files["docs/operators.md"] = fmt::format("<!-- {} -->\n{}{}{}", kNotice, kIntroduction, wrapped("", links), sections);
}

}  // namespace tolera::generate
