// A square root in f64 and one in f32, for the trace.
#include "acl/acl.h"
#include "aclnnop/aclnn_sqrt.h"

static int take_root(aclDataType type, void* data) {
  const int64_t shape[] = {2};
  aclTensor* const tensor = aclCreateTensor(shape, 1, type, NULL, 0, ACL_FORMAT_ND, shape, 1, data);
  uint64_t workspace = 0;
  aclOpExecutor* executor = NULL;
  return aclnnInplaceSqrtGetWorkspaceSize(tensor, &workspace, &executor) || aclnnInplaceSqrt(NULL, 0, executor, NULL);
}

int main(void) {
  void* data = NULL;
  return aclInit(NULL) || aclrtSetDevice(0) || aclrtMalloc(&data, 16, ACL_MEM_MALLOC_NORMAL_ONLY) ||
         aclrtMemset(data, 16, 0, 16) || take_root(ACL_DOUBLE, data) || take_root(ACL_FLOAT, data) ||
         aclrtSynchronizeDevice() || aclFinalize();
}
