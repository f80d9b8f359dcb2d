// The command line of `tolera`. Exit 0: all agree; 1: something differs; 2: trouble.
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/values.h"
#include "compare/pairing/pairing.h"
#include "core/advice.h"
#include "core/fail.h"
#include "core/log.h"
#include "cpu/target.h"
#include "cpu/threads.h"

namespace tolera::cli {
namespace {

using Text = const std::string&;

CLI::Option* add_value(CLI::App& app, Text name, Text value_name, Text help, const std::function<void(Text)>& take) {
  return app.add_option_function<std::string>(name, take, help)->type_name(value_name);
}

// One value each time, so that a list never swallows the paths after it.
CLI::Option* add_list(CLI::App& app, Text name, Text value_name, Text help, std::vector<std::string>& list) {
  return app.add_option(name, list, help + "; repeatable")->type_name(value_name)->allow_extra_args(false);
}

void add_path(CLI::App& app, Text name, Text help, std::string& path) {
  app.add_option(name, path, help)->type_name("")->required();
}

// A plain value may be given once, and one with a glob any number of times.
void add_tolerance(CLI::App& app, Text name, Text value_name, Text help, std::optional<double>& for_all,
                   std::vector<GlobTolerance>& by_glob) {
  const auto take = [name, &for_all, &by_glob](const std::vector<std::string>& texts) {
    for (Text text : texts) {
      const size_t separator = text.rfind('=');
      if (separator != text.npos) {
        by_glob.push_back({text.substr(0, separator), parse_tolerance(name, text.substr(separator + 1))});
        continue;
      }
      if (for_all) fail(ErrorKind::kValue, "{} is given twice without a glob", name);
      for_all = parse_tolerance(name, text);
    }
  };
  app.add_option_function<std::vector<std::string>>(name, take, help)->type_name(value_name)->allow_extra_args(false);
}

void add_number(CLI::App& app, Text name, Text help, std::optional<double>& number) {
  add_value(app, name, "X", help, [name, &number](Text text) { number = parse_tolerance(name, text); });
}

void add_tensors(CLI::App& app, Text name, Text value_name, Text help, std::optional<Tensors>& tensors) {
  add_value(app, name, value_name, help, [name, &tensors](Text text) {
    if (text.empty()) fail(ErrorKind::kValue, "{} takes a file, not ''", name);
    tensors = text;
  });
}

void add_noise(CLI::App& app, CompareOptions& options) {
  app.option_defaults()->group("Rounding or bug? (by default, the error must look like rounding in the coarser dtype)");
  app.add_flag("--noise", options.noise, "Stricter: EXPECTED is the truth, and ACTUAL is rounded about once");
  add_tensors(app, "--baseline", "FILE",
              "EXPECTED is the truth, and ACTUAL may have about as much error as this trusted run", options.baseline);
  add_value(app, "--computed-in", "T", "ACTUAL and the baseline were computed in the dtype T, and saved in a wider one",
            [&](Text text) { options.computed_in = parse_dtype(text); });
  add_number(app, "--slack", "Allow X times as much error as the default, --noise or --baseline would", options.slack);
}

void add_criteria(CLI::App& app, CompareOptions& options) {
  app.option_defaults()->group("Other criteria");
  add_tolerance(app, "--rtol", "R", "Relative tolerance: |actual - expected| <= A + R * |expected|", options.rtol,
                options.rtol_for);
  add_tolerance(
      app, "--atol", "A",
      "Absolute tolerance. Given only one of R and A, the other is 0. GLOB=A or GLOB=R applies to the matching tensors",
      options.atol, options.atol_for);
  app.add_flag("--exact", options.exact, "The values must be equal");
  add_value(app, "--max-ulp", "N", "At most N representable values apart, in the coarser dtype",
            [&](Text text) { options.max_ulp = parse_count("--max-ulp", text, 0, UINT64_MAX); });
  app.add_flag("--rounded", options.rounded, "ACTUAL is exactly EXPECTED rounded to ACTUAL's dtype");
  add_number(app, "--max-rel-l2", "norm(actual - expected) <= X * norm(expected)", options.max_rel_l2);

  app.option_defaults()->group("What counts");
  app.add_flag("--equal-nan", options.equal_nan, "NaN agrees with NaN");
  add_value(app, "--max-mismatch", "N|P%", "Allow this many outliers in each tensor, but no wrong NaN or Inf",
            [&](Text text) { parse_max_mismatch(text, options); });
  add_tensors(app, "--mask", "FILE[:NAME]", "Compare only the positions where this tensor is not zero", options.mask);
  app.add_flag("--strict", options.strict, "Fail if there is a caveat, which says what a pass did not check");
}

void add_logits(CLI::App& app, CompareOptions& options) {
  app.option_defaults()->group("Logits");
  add_list(app, "--logits", "GLOB", "These tensors are logits, with the classes along the last axis", options.logits);
  add_number(app, "--max-kl", "Logits pass if their mean KL(expected, actual) is at most X nats", options.max_kl);
  add_value(app, "--min-top1", "P%", "Logits pass if at least this share of rows has the same top entry",
            [&](Text text) { options.min_top1_percent = parse_percent("--min-top1", text); });
}

void add_selection(CLI::App& app, PairingOptions& options) {
  app.option_defaults()->group("Which tensors");
  add_list(app, "--only", "GLOB", "Take only the tensors whose names match", options.only);
  add_list(app, "--skip", "GLOB", "Leave out the tensors whose names match", options.skip);
}

void add_map(CLI::App& app, Text name, Text help, std::filesystem::path& path) {
  add_value(app, name, "FILE", help, [name, &path](Text text) {
    if (text.empty()) fail(ErrorKind::kValue, "{} takes a file, not ''", name);
    path = text;
  });
}

void add_conversion(CLI::App& app, PairingOptions& options) {
  app.option_defaults()->group("Converted models");
  add_value(
      app, "--pair", "name|content",
      "With content, tensors also pair by their values; that is the default for GGUF or ONNX against another format",
      [&](Text text) { options.pair = pair_by_named(text); });
  app.add_flag("--any-layout", options.any_layout,
               "Accept tensors that were transposed, reshaped or regularly reordered in any way");
  add_map(app, "--save-map", "Write a table of which tensors were paired, and in which layouts", options.save_map);
  add_map(app, "--map", "Take the pairs and layouts from a table that --save-map wrote", options.map);
}

void add_raw_data(CLI::App& app, DiffOptions& options) {
  app.option_defaults()->group("Raw data");
  add_value(app, "--dtype", "T", "The dtype of a raw file: f32, bf16, i64, ... or NumPy's or PyTorch's name",
            [&](Text text) { options.dtype = parse_dtype(text); });
  add_value(app, "--shape", "3,4", "Its shape; without this, it takes the shape of the other side, or is flat",
            [&](Text text) { options.compare.shape = parse_shape(text); });
}

void add_threads(CLI::App& app) {
  add_value(app, "--threads", "N", "Use N threads; the default is TOLERA_THREADS, or else every core", [](Text text) {
    cpu::set_thread_count(static_cast<int>(parse_count("--threads", text, 1, cpu::kMaxThreads)));
  })->group("Options");
}

CLI::App* add_diff(CLI::App& root, DiffArguments& arguments) {
  CLI::App& app = *root.add_subcommand("diff", "Compare the tensors of two files or folders");
  app.footer("Exit status: 0 if all tensors agree, 1 if something differs, 2 if they could not be compared.");
  add_path(app, "ACTUAL", "What is being checked: npy, npz, safetensors, GGUF, ONNX, PyTorch, raw data or a folder",
           arguments.actual);
  add_path(app, "EXPECTED", "The reference, in any of these formats", arguments.expected);
  DiffOptions& options = arguments.options;
  add_noise(app, options.compare);
  add_criteria(app, options.compare);
  add_logits(app, options.compare);
  add_selection(app, options.pairing);
  add_list(app, "--rename", "REGEX=TEXT", "Rewrite names on both sides before pairing", options.pairing.rename);
  app.add_flag("--allow-missing", options.pairing.allow_missing, "Do not fail for a name that only one side has");
  add_conversion(app, options.pairing);
  add_raw_data(app, options);
  app.option_defaults()->group("Output");
  app.add_flag("--json", arguments.json, "Print the report as JSON");
  add_value(app, "--html", "FILE", "Also write the report as a self-contained page",
            [&](Text text) { arguments.html = text; });
  app.add_flag("--all", arguments.all, "List and explain every tensor, however many there are");
  app.add_flag("-q,--quiet", arguments.quiet, "Print no text report and no progress");
  add_threads(app);
  return &app;
}

CLI::App* add_show(CLI::App& root, ShowArguments& arguments) {
  CLI::App& app = *root.add_subcommand("show", "List tensors with their dtype, shape, range and NaN and Inf counts");
  add_path(app, "FILE", "A file or folder", arguments.path);
  app.add_flag("--json", arguments.json, "Print the list as JSON");
  add_selection(app, arguments.options.pairing);
  add_raw_data(app, arguments.options);
  add_threads(app);
  return &app;
}

// CLI11 would add "REQUIRED" and "..." to the names of values.
class BriefHelp : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() || option->get_items_expected_max() == 0 ? ""
                                                                                    : " " + option->get_type_name();
  }
};

std::string usage_hint(const CLI::App& root) {
  const auto chosen = root.get_subcommands();
  if (chosen.empty()) return "Usage: tolera diff|show|ops|info ...\nTry 'tolera --help'.\n";
  const std::string command = "tolera " + chosen[0]->get_name();
  return fmt::format("{}Try '{} --help'.\n", BriefHelp().make_usage(chosen[0], command), command);
}

ExitCode run(int argc, char** argv) {
  CLI::App root("Do these two tensors agree, and if not, where and why?", "tolera");
  root.formatter(std::make_shared<BriefHelp>());
  root.set_version_flag("--version", "tolera " TOLERA_VERSION);
  root.require_subcommand(0, 1);
  DiffArguments diff_arguments;
  ShowArguments show_arguments;
  const CLI::App* diff = add_diff(root, diff_arguments);
  const CLI::App* show = add_show(root, show_arguments);
  std::optional<std::string> op_name;
  CLI::App* ops = root.add_subcommand("ops", "List the operators, or describe one with its dtypes and attributes");
  add_value(*ops, "NAME", "", "Such as is_close. A build with the C interface also takes aclnnIsClose",
            [&](Text text) { op_name = text; });
  const CLI::App* info = root.add_subcommand("info", "Print the version, SIMD target, threads and devices");

  // A faulty value of these variables is an error even if this run would not come to use it.
  log_level();
  cpu::simd_target();
  cpu::thread_count();
  try {
    root.parse(argc, argv);
    if (*diff) return run_diff(diff_arguments);
    if (*show) return run_show(show_arguments);
    if (*ops) return run_ops(op_name);
    if (*info) return run_info();
    fail(ErrorKind::kValue, "no command was given");
  } catch (const CLI::CallForHelp&) {
    print(root.help());
    return kSuccess;
  } catch (const CLI::CallForVersion& version) {
    print(fmt::format("{}\n", version.what()));
    return kSuccess;
  } catch (const CLI::ParseError& error) {
    const bool unknown = root.get_subcommands().empty() && argc > 1 && argv[1][0] != '-';
    print_error(unknown ? fmt::format("unknown command '{}'", argv[1]) : error.what(), usage_hint(root));
  } catch (const Error& error) {
    // `info` has no arguments that could be at fault.
    print_error(error.what(), error.kind() == ErrorKind::kFile || *info ? "" : usage_hint(root));
  }
  return kTrouble;
}

// Whatever escapes, on any thread, is trouble: it must not look like a verdict.
[[noreturn]] void end_in_trouble() {
  try {
    if (const std::exception_ptr error = std::current_exception()) std::rethrow_exception(error);
    std::fputs("tolera: out of memory, or an internal error\n", stderr);
  } catch (const std::bad_alloc&) {
    std::fputs("tolera: out of memory\n", stderr);
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  std::_Exit(kTrouble);
}

// glibc would give each tensor's buffers back to the kernel, and fault them in again for the next.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

}  // namespace
}  // namespace tolera::cli

int main(int argc, char** argv) {
  tolera::cli::keep_freed_memory();
  tolera::advice::spell_for_command();
  std::set_terminate(tolera::cli::end_in_trouble);
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails the write, as a full disk does
  try {
    return tolera::cli::run(argc, argv);
  } catch (...) {
    tolera::cli::end_in_trouble();
  }
}
