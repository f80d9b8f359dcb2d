// Takes square roots on the device, then checks them against a rough reference with IsClose, Equal and DataCompare.
#include <stdio.h>
#include <stdlib.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_data_compare.h"
#include "aclnnop/aclnn_equal.h"
#include "aclnnop/aclnn_isclose.h"
#include "aclnnop/aclnn_sqrt.h"

#define COUNT 6

static void check(int status) {
  if (status == ACL_SUCCESS) return;
  fprintf(stderr, "status %d: %s\n", status, aclGetRecentErrMsg());
  exit(1);
}

typedef struct {
  aclTensor* tensor;
  void* data;
  size_t bytes;
} DeviceTensor;

static DeviceTensor make_tensor(aclDataType type, int64_t count, const void* values) {
  DeviceTensor made = {NULL, NULL, (size_t)count * aclDataTypeSize(type)};
  check(aclrtMalloc(&made.data, made.bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  if (values != NULL) check(aclrtMemcpy(made.data, made.bytes, values, made.bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  made.tensor = aclCreateTensor(&count, 1, type, NULL, 0, ACL_FORMAT_ND, &count, 1, made.data);
  return made;
}

static void read_back(DeviceTensor from, void* to) {
  check(aclrtMemcpy(to, from.bytes, from.data, from.bytes, ACL_MEMCPY_DEVICE_TO_HOST));
}

// Phase two of any operator, with the workspace that phase one asked for.
typedef aclnnStatus (*PhaseTwo)(void*, uint64_t, aclOpExecutor*, aclrtStream);
static void run(PhaseTwo phase_two, uint64_t workspace_size, aclOpExecutor* executor, aclrtStream stream) {
  void* workspace = NULL;
  if (workspace_size > 0) check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
  check(phase_two(workspace, workspace_size, executor, stream));
  check(aclrtSynchronizeStream(stream));
  if (workspace != NULL) check(aclrtFree(workspace));
}

int main(void) {
  aclrtStream stream = NULL;
  check(aclInit(NULL));
  check(aclrtSetDevice(0));
  check(aclrtCreateStream(&stream));
  printf("standing in for %s\n", aclrtGetSocName());

  const float squares[COUNT] = {0, 1, 2, 4, 9, 10};
  const float rough[COUNT] = {0, 1, 1.4142F, 2, 3, 3.2F};
  const DeviceTensor x = make_tensor(ACL_FLOAT, COUNT, squares);
  const DeviceTensor reference = make_tensor(ACL_FLOAT, COUNT, rough);
  const DeviceTensor root = make_tensor(ACL_FLOAT, COUNT, NULL);
  const DeviceTensor close = make_tensor(ACL_BOOL, COUNT, NULL);
  const DeviceTensor equal = make_tensor(ACL_BOOL, 1, NULL);
  const DeviceTensor mismatches = make_tensor(ACL_FLOAT, 1, NULL);

  const double rtol = 1e-3;
  const double atol = 1e-5;
  uint64_t size = 0;
  aclOpExecutor* executor = NULL;
  check(aclnnSqrtGetWorkspaceSize(x.tensor, root.tensor, &size, &executor));
  run(aclnnSqrt, size, executor, stream);
  check(aclnnIsCloseGetWorkspaceSize(root.tensor, reference.tensor, rtol, atol, false, close.tensor, &size, &executor));
  run(aclnnIsClose, size, executor, stream);
  check(aclnnEqualGetWorkspaceSize(root.tensor, reference.tensor, equal.tensor, &size, &executor));
  run(aclnnEqual, size, executor, stream);
  // DataCompare takes its tolerances in the other order.
  check(
      aclnnDataCompareGetWorkspaceSize(root.tensor, reference.tensor, atol, rtol, mismatches.tensor, &size, &executor));
  run(aclnnDataCompare, size, executor, stream);

  float roots[COUNT];
  bool is_close[COUNT];
  bool is_equal = false;
  float mismatch_count = 0;
  read_back(root, roots);
  read_back(close, is_close);
  read_back(equal, &is_equal);
  read_back(mismatches, &mismatch_count);
  for (int i = 0; i < COUNT; ++i) {
    printf("sqrt(%g) = %g is %s to %g\n", squares[i], roots[i], is_close[i] ? "close" : "not close", rough[i]);
  }
  printf("equal: %s, mismatches: %g\n", is_equal ? "yes" : "no", mismatch_count);

  const DeviceTensor all[] = {x, reference, root, close, equal, mismatches};
  for (size_t i = 0; i < sizeof all / sizeof all[0]; ++i) {
    check(aclDestroyTensor(all[i].tensor));
    check(aclrtFree(all[i].data));
  }
  check(aclrtDestroyStream(stream));
  check(aclrtResetDevice(0));
  check(aclFinalize());
  return 0;
}
