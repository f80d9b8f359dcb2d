#include "cli/commands.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

#include "api/run.h"
#include "api/show.h"
#include "cli/output.h"
#include "cli/progress_bar.h"
#include "core/fail.h"
#include "cpu/target.h"
#include "cpu/threads.h"
#include "render/operators.h"
#include "render/remarks.h"
#include "runtime/devices.h"
#include "tolera/render.h"

#ifdef TOLERA_HAS_ENTRIES
#include "acl/entries/facts.h"
#endif

namespace tolera::cli {
namespace {

Report diff_with_progress(DiffArguments arguments) {
  ProgressBar bar;
  if (!arguments.quiet && is_terminal(STDERR_FILENO)) {
    arguments.options.progress = [&](int64_t done, int64_t total) { bar.update(done, total); };
  }
  // When only the exit code is wanted, nobody would read a diagnosis.
  arguments.options.compare.diagnose = !arguments.quiet || arguments.json || arguments.html;
  return diff(arguments.actual, arguments.expected, arguments.options);
}

// Neither a mistyped --only nor a pass that proves little may go by in silence.
void print_doubts(const Report& report) {
  if (!report.settings.empty()) return;
  if (!std::all_of(report.tensors.begin(), report.tensors.end(), [](const auto& tensor) { return tensor.ok; })) return;
  for (const std::string& hint : report.hints) print_error(hint);
  for (const render::Remark& caveat : render::caveat_remarks(report, false)) print_error("caveat: " + caveat.text);
}

std::vector<std::filesystem::path> inputs_of(const DiffArguments& arguments) {
  std::vector<std::filesystem::path> inputs{arguments.actual, arguments.expected, arguments.options.pairing.map};
  for (const std::optional<Tensors>& further : {arguments.options.compare.baseline, arguments.options.compare.mask}) {
    if (further) inputs.push_back(further->path);
  }
  return inputs;
}

}  // namespace

ExitCode run_diff(const DiffArguments& arguments) {
  std::optional<ReportFile> page;
  if (arguments.html) page = ReportFile(*arguments.html, inputs_of(arguments));
  const Report report = diff_with_progress(arguments);
  ExitCode code = report.ok ? kSuccess : kDifferent;

  // The page comes first, since `| head` ends the command, and its failure does not cost the rest of the report.
  try {
    if (page) page->write(render_html(report, fmt::format("{} against {}", arguments.actual, arguments.expected)));
  } catch (const Error& error) {
    print_error(error.what());
    code = kTrouble;
  }
  if (arguments.json) {
    print(render_json(report));
  } else if (!arguments.quiet) {
    print(render_text(report, {.color = wants_color(STDOUT_FILENO), .all = arguments.all}));
  }
  if (arguments.quiet && !arguments.json) print_doubts(report);
  return code;
}

ExitCode run_show(const ShowArguments& arguments) {
  const render::Overview overview = api::show(arguments.path, arguments.options);
  const render::Painter paint{wants_color(STDOUT_FILENO)};
  print(arguments.json ? render::overview_json(overview) : render::overview_text(overview, paint));
  return kSuccess;
}

ExitCode run_info() {
  print(fmt::format("version  {}\nsimd     {}\nthreads  {}\ndevices  {}\n", TOLERA_VERSION, cpu::simd_target(),
                    cpu::thread_count(), fmt::join(runtime::device_names(), ", ")));
  return kSuccess;
}

ExitCode run_ops(const std::optional<std::string>& name) {
  if (!name) {
    print(render::list_operators());
    return kSuccess;
  }
#ifdef TOLERA_HAS_ENTRIES
  print(acl::describe_operator(*name));
#else
  const ops::OpDef& op = api::op_named(*name);
  print(render::describe_operator(op, render::facts_of(op)));
#endif
  return kSuccess;
}

}  // namespace tolera::cli
