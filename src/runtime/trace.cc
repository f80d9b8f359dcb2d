#include "runtime/trace.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <nlohmann/json.hpp>

#include "core/environment.h"
#include "core/layout.h"
#include "core/log.h"
#include "acl/entries/chip.h"

namespace tolera::plan {
namespace {

using Clock = std::chrono::steady_clock;

// Each event overwrites the closing brackets and writes them again, so the file is valid JSON even after a crash.
class TraceFile {
 public:
  explicit TraceFile(std::string path) : path_(std::move(path)), file_(std::fopen(path_.c_str(), "we")) {
    if (file_ != nullptr && write("{\"traceEvents\": [")) return;
    const int cause = errno;
    if (file_ != nullptr) std::fclose(file_);
    fail(ErrorKind::kFile, "TOLERA_TRACE is '{}', which cannot be written: {}", path_, std::strerror(cause));
  }

  void append(std::string_view event) {
    const std::lock_guard lock(mutex_);
    if (broken_) return;
    broken_ = !write(fmt::format("{}\n{}", std::exchange(separator_, ","), event));
    if (broken_) TOLERA_LOG(kError, "the trace in '{}' ends early: {}", path_, std::strerror(errno));
  }

 private:
  bool write(std::string_view text) {
    constexpr std::string_view kEnd = "\n]}\n";
    const std::string ended = fmt::format("{}{}", text, kEnd);
    return std::fputs(ended.c_str(), file_) >= 0 && std::fflush(file_) == 0 &&
           std::fseek(file_, -std::ssize(kEnd), SEEK_CUR) == 0;
  }

  std::mutex mutex_;
  std::string path_;
  std::FILE* file_;
  std::string_view separator_;
  bool broken_ = false;
};

// Never destroyed: a stream may still be running when the process ends.
TraceFile* trace_file() {
  static TraceFile* const file = [] {
    const auto path = environment_text("TOLERA_TRACE");
    return path ? new TraceFile(std::string(*path)) : nullptr;
  }();
  return file;
}

// The step's shape without the axes along which the operand is broadcast or reduced.
Dims own_shape(const Step& step, const Operand& operand) {
  Dims shape = step.shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (operand.strides[axis] == 0) shape[axis] = 1;
  }
  return shape;
}

bool leaves_ai_core(const Step& step) {
  const ops::Chips family = current_chip().family;
  return std::any_of(step.op->on_ai_cpu.begin(), step.op->on_ai_cpu.end(), [&](const ops::DTypesOnChips& fallback) {
    return (fallback.chips & family) != 0 && fallback.dtypes.contains(step.inputs[0].dtype);
  });
}

double microseconds(Clock::duration duration) { return std::chrono::duration<double, std::micro>(duration).count(); }

}  // namespace

std::string describe_arguments(const ops::OpDef& op, std::span<const ops::Argument> arguments) {
  std::vector<std::string> parts;
  for (int i = 0; i < std::min<int>(op.params.size(), arguments.size()); ++i) {
    std::string text = "default";
    if (const auto* tensor = std::get_if<const Layout*>(&arguments[i])) {
      text = fmt::format("{}{} strides {}", (*tensor)->dtype, (*tensor)->shape, (*tensor)->strides);
    } else if (const auto* scalar = std::get_if<Scalar>(&arguments[i])) {
      text = to_string(scalar->value);
    } else if (const auto* dtype = std::get_if<DType>(&arguments[i])) {
      text = name_of(*dtype);
    } else if (const auto* ints = std::get_if<Dims>(&arguments[i])) {
      text = to_string(*ints);
    }
    parts.push_back(fmt::format("{}={}", op.params[i].name, text));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

bool tracing() { return trace_file() != nullptr; }

void trace_step(const Step& step, std::string_view engine, int stream, Clock::time_point start) {
  const Clock::time_point end = Clock::now();
  static std::atomic<int> thread_count = 0;
  thread_local const int thread = ++thread_count;

  std::vector<std::vector<int64_t>> shapes;
  std::vector<std::string_view> dtypes;
  int64_t bytes = 0;
  const auto add = [&](const Operand& operand) {
    const Dims shape = own_shape(step, operand);
    shapes.emplace_back(shape.begin(), shape.end());
    dtypes.push_back(name_of(operand.dtype));
    if (operand.place != Operand::Place::kConstant) bytes += element_count(shape) * size_of(operand.dtype);
  };
  for (const Operand& input : step.inputs) add(input);
  add(step.output);

  nlohmann::json args{{"stream", stream}, {"engine", engine}, {"shapes", shapes}, {"dtypes", dtypes}, {"bytes", bytes}};
  if (leaves_ai_core(step)) args["chip_fallback"] = "AI CPU";
  const nlohmann::json event{{"name", step.op->name},
                             {"cat", "step"},
                             {"ph", "X"},
                             {"ts", microseconds(start.time_since_epoch())},
                             {"dur", microseconds(end - start)},
                             {"pid", getpid()},
                             {"tid", thread},
                             {"args", args}};
  trace_file()->append(event.dump());
}

}  // namespace tolera::plan
