// Scalars, arrays and lists, and the end of every argument object.
#include "acl/arguments.h"

#include <cstring>

#include "acl/dtypes.h"
#include "core/number.h"

using namespace tolera;
using namespace tolera::acl;

namespace {

struct FloatArray {
  static constexpr std::string_view kNoun = "aclFloatArray";
  std::vector<float> values;
};

struct BoolArray {
  static constexpr std::string_view kNoun = "aclBoolArray";
  std::vector<bool> values;
};

struct ScalarList {
  static constexpr std::string_view kNoun = "aclScalarList";
  std::vector<const aclScalar*> values;
};

template <class Array, class T>
Array make_array(const T* value, uint64_t size) {
  const std::span<const T> values = array_of(value, size, "value");
  return {{values.begin(), values.end()}};
}

template <class List, class Member, class T>
List make_list(const T* value, uint64_t size) {
  List list = make_array<List>(value, size);
  for (const void* member : list.values) {
    if (member != nullptr) Handles<Member>::get(member, "a member");
  }
  return list;
}

template <class Object>
aclnnStatus destroy(const void* handle, const char* function = __builtin_FUNCTION()) {
  return handle == nullptr ? OK : guard_aclnn([&] { Handles<Object>::take(handle, "the argument"); }, function);
}

template <class List, class Member>
aclnnStatus destroy_list(const void* handle, const char* function = __builtin_FUNCTION()) {
  if (handle == nullptr) return OK;
  const auto body = [&] {
    const auto list = Handles<List>::take(handle, "list");
    // A member may be listed twice.
    for (const void* member : list->values) {
      if (Handles<Member>::find(member)) Handles<Member>::take(member, "a member");
    }
  };
  return guard_aclnn(body, function);
}

template <class Object>
aclnnStatus get_size(const void* handle, uint64_t* size, const char* function = __builtin_FUNCTION()) {
  return guard_aclnn([&] { *required(size, "size") = Handles<Object>::get(handle, "the argument")->values.size(); },
                     function);
}

}  // namespace

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
  return create<aclScalar>([&] {
    required(value, "value");
    const DType dtype = to_dtype(dataType, "value");
    ScalarObject object{{load_number(dtype, value), dtype}};
    std::memcpy(object.bits.data(), value, size_of(dtype));
    return object;
  });
}

aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
  return create<aclIntArray>([&] { return make_array<IntArray>(value, size); });
}

aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size) {
  return create<aclFloatArray>([&] { return make_array<FloatArray>(value, size); });
}

aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size) {
  return create<aclBoolArray>([&] { return make_array<BoolArray>(value, size); });
}

aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
  return create<aclTensorList>([&] { return make_list<TensorList, Tensor>(value, size); });
}

aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size) {
  return create<aclScalarList>([&] { return make_list<ScalarList, ScalarObject>(value, size); });
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return destroy<Tensor>(tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return destroy<ScalarObject>(scalar); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return destroy<IntArray>(array); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return destroy<FloatArray>(array); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return destroy<BoolArray>(array); }
aclnnStatus aclDestroyTensorList(const aclTensorList* list) { return destroy_list<TensorList, Tensor>(list); }
aclnnStatus aclDestroyScalarList(const aclScalarList* list) { return destroy_list<ScalarList, ScalarObject>(list); }

aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* size) { return get_size<IntArray>(array, size); }
aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* size) {
  return get_size<FloatArray>(array, size);
}
aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* size) { return get_size<BoolArray>(array, size); }
aclnnStatus aclGetTensorListSize(const aclTensorList* list, uint64_t* size) { return get_size<TensorList>(list, size); }
aclnnStatus aclGetScalarListSize(const aclScalarList* list, uint64_t* size) { return get_size<ScalarList>(list, size); }
