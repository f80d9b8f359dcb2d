#include "acl/init.h"

#include <atomic>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "acl/acl_rt.h"
#include "acl/entries/chip.h"
#include "acl/status.h"
#include "aclnn/aclnn_base.h"
#include "core/log.h"
#include "cpu/target.h"
#include "cpu/threads.h"
#include "runtime/context.h"
#include "runtime/devices.h"
#include "runtime/memory.h"
#include "runtime/trace.h"

namespace tolera::acl {
namespace {

std::atomic<bool> initialized = false;
std::atomic<bool> finalized = false;

void check_config(const char* path) {
  if (path == nullptr || *path == '\0') return;
  std::ifstream file(path);
  if (!file || std::filesystem::is_directory(path)) fail(ErrorKind::kFile, "configPath '{}' cannot be read", path);
  const bool is_blank = (file >> std::ws).eof();
  if (!is_blank && !nlohmann::json::accept(file)) refuse(ACL_ERROR_PARSE_FILE, "configPath '{}' is not JSON", path);
}

void finish() {
  runtime::drain_all_streams();
  runtime::log_leaked_blocks();
}

}  // namespace

void check_environment() {
  log_level();
  cpu::target();
  cpu::thread_count();
  current_chip();
  runtime::tracing();
  runtime::tolerates_overruns();
  runtime::device_count();
}

}  // namespace tolera::acl

using namespace tolera;
using namespace tolera::acl;

aclError aclInit(const char* configPath) {
  return guard([&] {
    if (!initialized) {
      check_config(configPath);
      reread_chip();
      check_environment();
    }
    finalized = false;
    if (initialized.exchange(true)) refuse(ACL_ERROR_REPEAT_INITIALIZE, "already initialized, which does no harm");
  });
}

aclError aclFinalize() {
  return guard([] {
    if (finalized.exchange(true)) refuse(ACL_ERROR_REPEAT_FINALIZE, "already finalized");
    initialized = false;
    finish();
  });
}

aclnnStatus aclnnInit(const char* configPath) {
  return guard_aclnn([&] {
    check_config(configPath);
    check_environment();
  });
}

aclnnStatus aclnnFinalize() {
  return guard_aclnn([] {
    // A program that called aclInit may go on to free its blocks.
    if (!initialized) finish();
  });
}
