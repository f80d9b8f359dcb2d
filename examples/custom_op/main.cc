// Defines an element-wise operator outside the library, then calls it by name from C++ and through the C interface.
#include <cstdio>
#include <stdexcept>
#include <vector>

#include "acl/acl.h"
#include "tolera/tolera.h"

namespace {

void check(aclError status) {
  if (status != ACL_SUCCESS) throw std::runtime_error(aclGetRecentErrMsg());
}

std::vector<float> lerp_on_device(const std::vector<float>& start, const std::vector<float>& end, float weight) {
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  const auto count = static_cast<int64_t>(start.size());
  const size_t bytes = count * sizeof(float);
  aclTensorDesc* descriptions[3];
  aclDataBuffer* buffers[3];
  void* memory[3];
  for (int i = 0; i < 3; ++i) {
    check(aclrtMalloc(&memory[i], bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    descriptions[i] = aclCreateTensorDesc(ACL_FLOAT, 1, &count, ACL_FORMAT_ND);
    buffers[i] = aclCreateDataBuffer(memory[i], bytes);
  }
  check(aclrtMemcpy(memory[0], bytes, start.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  check(aclrtMemcpy(memory[1], bytes, end.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));

  aclopAttr* attributes = aclopCreateAttr();
  check(aclopSetAttrFloat(attributes, "weight", weight));
  check(aclopExecuteV2("Lerp", 2, descriptions, buffers, 1, descriptions + 2, buffers + 2, attributes, nullptr));
  check(aclrtSynchronizeStream(nullptr));
  std::vector<float> result(count);
  check(aclrtMemcpy(result.data(), bytes, memory[2], bytes, ACL_MEMCPY_DEVICE_TO_HOST));

  aclopDestroyAttr(attributes);
  for (int i = 0; i < 3; ++i) {
    aclDestroyTensorDesc(descriptions[i]);
    check(aclDestroyDataBuffer(buffers[i]));
    check(aclrtFree(memory[i]));
  }
  check(aclrtResetDevice(0));
  check(aclFinalize());
  return result;
}

}  // namespace

int main() try {
  tolera::register_elementwise("Lerp", "start + weight * (end - start)", {"start", "end"}, {{"weight", 0.5}},
                               [](auto start, auto end, double weight) { return start + weight * (end - start); });

  const std::vector<float> start{0, 10};
  const std::vector<float> end{4, 20};
  std::vector<float> result(2);
  tolera::call("Lerp", {start, end}, result);
  std::printf("halfway: %g %g\n", result[0], result[1]);

  result = lerp_on_device(start, end, 0.25F);
  std::printf("a quarter of the way: %g %g\n", result[0], result[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
