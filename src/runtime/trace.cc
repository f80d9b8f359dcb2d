#include "runtime/trace.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <nlohmann/json.hpp>

#include "core/environment.h"
#include "core/layout.h"
#include "core/log.h"

namespace tolera::runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view kTraceStart = "{\"traceEvents\": [";

// A slip in the variable must not cost the user a file.
std::FILE* open_trace(const std::string& path) {
  std::error_code reported_on_opening;
  std::string head(kTraceStart.size(), '\0');
  if (std::filesystem::is_regular_file(path, reported_on_opening) &&
      std::ifstream(path).read(head.data(), std::ssize(head)).gcount() > 0 && head != kTraceStart) {
    fail(ErrorKind::kFile, "TOLERA_TRACE is '{}', which exists and is no trace; choose another name", path);
  }
  return std::fopen(path.c_str(), "we");
}

// Each event overwrites the closing brackets and writes them again, so the file is valid JSON even after a crash.
class TraceFile {
 public:
  explicit TraceFile(std::string path) : path_(std::move(path)), file_(open_trace(path_)) {
    if (file_ != nullptr && write(kTraceStart)) return;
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

double microseconds(Clock::duration duration) { return std::chrono::duration<double, std::micro>(duration).count(); }

}  // namespace

bool tracing() { return trace_file() != nullptr; }

void trace_step(const plan::Step& step, std::string_view engine, plan::Remark remark, int stream,
                Clock::time_point start) {
  const Clock::time_point end = Clock::now();
  static std::atomic<int> thread_count = 0;
  thread_local const int thread = ++thread_count;

  std::vector<std::vector<int64_t>> shapes;
  std::vector<std::string_view> dtypes;
  int64_t bytes = 0;
  const auto add = [&](const plan::Operand& operand) {
    if (operand.place == plan::Place::kNowhere) return;
    Dims shape = plan::layout_of(step, operand).shape;
    // Of an indexed tensor, only the slices that are picked count.
    if (plan::is_indexed(step, operand)) shape = step.shape;
    shapes.emplace_back(shape.begin(), shape.end());
    dtypes.push_back(name_of(operand.dtype));
    const bool is_stored = operand.place == plan::Place::kArgument || operand.place == plan::Place::kWorkspace;
    if (is_stored) bytes += element_count(shape) * size_of(operand.dtype);
  };
  for (const plan::Operand& input : step.inputs) add(input);
  add(step.output);
  for (const plan::Operand& further : step.further_outputs) add(further);

  nlohmann::json args{{"stream", stream}, {"engine", engine}, {"shapes", shapes}, {"dtypes", dtypes}, {"bytes", bytes}};
  if (!remark.key.empty()) args[std::string(remark.key)] = remark.value;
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

}  // namespace tolera::runtime
