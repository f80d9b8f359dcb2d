#include "acl/acl_op.h"
#include "acl/descriptions.h"

using namespace tolera;
using namespace tolera::acl;

namespace {

void set(aclopAttr* attr, const char* name, AttributeSet::Value value) {
  Handles<AttributeSet>::get(attr, "attr")->values.insert_or_assign(required(name, "attrName"), std::move(value));
}

template <class T>
void set_other_list(aclopAttr* attr, const char* name, int count, T* values) {
  array_of(values, count, "values");
  set(attr, name, {});
}

}  // namespace

aclopAttr* aclopCreateAttr() {
  return create<aclopAttr>([] { return AttributeSet{}; });
}

void aclopDestroyAttr(const aclopAttr* attr) {
  if (attr != nullptr) guard([&] { Handles<AttributeSet>::take(attr, "attr"); });
}

aclError aclopSetAttrBool(aclopAttr* attr, const char* attrName, uint8_t attrValue) {
  return guard([&] { set(attr, attrName, attrValue != 0); });
}

aclError aclopSetAttrInt(aclopAttr* attr, const char* attrName, int64_t attrValue) {
  return guard([&] { set(attr, attrName, attrValue); });
}

aclError aclopSetAttrFloat(aclopAttr* attr, const char* attrName, float attrValue) {
  return guard([&] { set(attr, attrName, attrValue); });
}

aclError aclopSetAttrDataType(aclopAttr* attr, const char* attrName, aclDataType attrValue) {
  return guard([&] { set(attr, attrName, attrValue); });
}

aclError aclopSetAttrString(aclopAttr* attr, const char* attrName, const char* attrValue) {
  return guard([&] {
    const std::string text = required(attrValue, "attrValue");
    set(attr, attrName, text);
  });
}

aclError aclopSetAttrListInt(aclopAttr* attr, const char* attrName, int numValues, const int64_t* values) {
  return guard([&] { set(attr, attrName, Dims(array_of(values, numValues, "values"))); });
}

aclError aclopSetAttrListBool(aclopAttr* attr, const char* attrName, int numValues, const uint8_t* values) {
  return guard([&] { set_other_list(attr, attrName, numValues, values); });
}

aclError aclopSetAttrListFloat(aclopAttr* attr, const char* attrName, int numValues, const float* values) {
  return guard([&] { set_other_list(attr, attrName, numValues, values); });
}

aclError aclopSetAttrListString(aclopAttr* attr, const char* attrName, int numValues, const char** values) {
  return guard([&] { set_other_list(attr, attrName, numValues, values); });
}
