// The entry points of operators called by name.
#include "acl/acl_op_compiler.h"
#include "acl/named_call.h"

using namespace tolera::acl;

aclError aclopInferShape(const char* opType, int numInputs, aclTensorDesc* inputDesc[], aclDataBuffer* /*inputs*/[],
                         int numOutputs, aclTensorDesc* outputDesc[], aclopAttr* attr) {
  return guard([&] { NamedCall(opType, numInputs, inputDesc, numOutputs, outputDesc, attr).describe_output(); });
}

aclError aclopCompile(const char* opType, int numInputs, const aclTensorDesc* const inputDesc[], int numOutputs,
                      const aclTensorDesc* const outputDesc[], const aclopAttr* attr, aclopEngineType, aclopCompileType,
                      const char* /*opPath*/) {
  return guard([&] { NamedCall(opType, numInputs, inputDesc, numOutputs, outputDesc, attr).check_output(); });
}

aclError aclopExecuteV2(const char* opType, int numInputs, aclTensorDesc* inputDesc[], aclDataBuffer* inputs[],
                        int numOutputs, aclTensorDesc* outputDesc[], aclDataBuffer* outputs[], aclopAttr* attr,
                        aclrtStream stream) {
  return guard([&] {
    NamedCall(opType, numInputs, inputDesc, numOutputs, outputDesc, attr).execute(inputs, outputs, stream, true);
  });
}

aclError aclopCompileAndExecute(const char* opType, int numInputs, const aclTensorDesc* const inputDesc[],
                                const aclDataBuffer* const inputs[], int numOutputs,
                                const aclTensorDesc* const outputDesc[], aclDataBuffer* const outputs[],
                                const aclopAttr* attr, aclopEngineType, aclopCompileType, const char* /*opPath*/,
                                aclrtStream stream) {
  return guard([&] {
    NamedCall(opType, numInputs, inputDesc, numOutputs, outputDesc, attr).execute(inputs, outputs, stream, false);
  });
}

aclError aclopCompileAndExecuteV2(const char* opType, int numInputs, aclTensorDesc* inputDesc[],
                                  aclDataBuffer* inputs[], int numOutputs, aclTensorDesc* outputDesc[],
                                  aclDataBuffer* outputs[], aclopAttr* attr, aclopEngineType, aclopCompileType,
                                  const char* /*opPath*/, aclrtStream stream) {
  return guard([&] {
    NamedCall(opType, numInputs, inputDesc, numOutputs, outputDesc, attr).execute(inputs, outputs, stream, true);
  });
}

aclError aclopSetModelDir(const char* modelDir) {
  return guard([&] { required(modelDir, "modelDir"); });
}

aclError aclSetCompileopt(aclCompileOpt /*opt*/, const char* value) {
  return guard([&] { required(value, "value"); });
}
