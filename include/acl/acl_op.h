// Operators called by name.
#ifndef TOLERA_ACL_ACL_OP_H_
#define TOLERA_ACL_ACL_OP_H_

#include "acl/acl_base.h"
#include "acl/acl_rt.h"

TOLERA_C_BEGIN

typedef struct aclopAttr aclopAttr;

typedef enum aclopEngineType TOLERA_ANY_INT {
  ACL_ENGINE_SYS = 0,
  ACL_ENGINE_AICORE = 1,
  ACL_ENGINE_VECTOR = 2,
} aclopEngineType;

aclopAttr* aclopCreateAttr(void);
void aclopDestroyAttr(const aclopAttr* attr);
aclError aclopSetAttrBool(aclopAttr* attr, const char* attrName, uint8_t attrValue);
aclError aclopSetAttrInt(aclopAttr* attr, const char* attrName, int64_t attrValue);
aclError aclopSetAttrFloat(aclopAttr* attr, const char* attrName, float attrValue);
aclError aclopSetAttrString(aclopAttr* attr, const char* attrName, const char* attrValue);
aclError aclopSetAttrDataType(aclopAttr* attr, const char* attrName, aclDataType attrValue);
aclError aclopSetAttrListBool(aclopAttr* attr, const char* attrName, int numValues, const uint8_t* values);
aclError aclopSetAttrListInt(aclopAttr* attr, const char* attrName, int numValues, const int64_t* values);
aclError aclopSetAttrListFloat(aclopAttr* attr, const char* attrName, int numValues, const float* values);
aclError aclopSetAttrListString(aclopAttr* attr, const char* attrName, int numValues, const char** values);

// Rewrites outputDesc. It reads no values, so inputs may be null.
aclError aclopInferShape(const char* opType, int numInputs, aclTensorDesc* inputDesc[], aclDataBuffer* inputs[],
                         int numOutputs, aclTensorDesc* outputDesc[], aclopAttr* attr);

// Queues the operator; nothing need be compiled or loaded first.
aclError aclopExecuteV2(const char* opType, int numInputs, aclTensorDesc* inputDesc[], aclDataBuffer* inputs[],
                        int numOutputs, aclTensorDesc* outputDesc[], aclDataBuffer* outputs[], aclopAttr* attr,
                        aclrtStream stream);

// Has no effect, since every operator is built in.
aclError aclopSetModelDir(const char* modelDir);

TOLERA_C_END

#endif  // TOLERA_ACL_ACL_OP_H_
