// Generated from the definitions in src/ops by `make generate`. Do not edit.
#include "acl/executor.h"
#include "aclnnop/aclnn_ops_math.h"

using namespace tolera::acl;

constinit const EntryPoint kIsClose("aclnnIsClose", "is_close", 0);

aclnnStatus aclnnIsCloseGetWorkspaceSize(const aclTensor* self, const aclTensor* other, double rtol, double atol,
                                         bool equalNan, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare(kIsClose, {self, other, rtol, atol, equalNan, out}, workspaceSize, executor);
}

aclnnStatus aclnnIsClose(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kIsClose, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kEqual("aclnnEqual", "equal", 0);

aclnnStatus aclnnEqualGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kEqual, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnEqual(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kEqual, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kDataCompare("aclnnDataCompare", "data_compare", 0);

aclnnStatus aclnnDataCompareGetWorkspaceSize(const aclTensor* x1, const aclTensor* x2, double atol, double rtol,
                                             const aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kDataCompare, {x1, x2, atol, rtol, out}, workspaceSize, executor);
}

aclnnStatus aclnnDataCompare(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kDataCompare, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kEqTensor("aclnnEqTensor", "eq", 0);

aclnnStatus aclnnEqTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kEqTensor, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnEqTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kEqTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceEqTensor("aclnnInplaceEqTensor", "eq", 1);

aclnnStatus aclnnInplaceEqTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kInplaceEqTensor, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceEqTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceEqTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kEqScalar("aclnnEqScalar", "eq", 2);

aclnnStatus aclnnEqScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kEqScalar, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnEqScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kEqScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceEqScalar("aclnnInplaceEqScalar", "eq", 3);

aclnnStatus aclnnInplaceEqScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kInplaceEqScalar, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceEqScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceEqScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kNeTensor("aclnnNeTensor", "ne", 0);

aclnnStatus aclnnNeTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kNeTensor, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnNeTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kNeTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceNeTensor("aclnnInplaceNeTensor", "ne", 1);

aclnnStatus aclnnInplaceNeTensorGetWorkspaceSize(aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kInplaceNeTensor, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceNeTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceNeTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kNeScalar("aclnnNeScalar", "ne", 2);

aclnnStatus aclnnNeScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kNeScalar, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnNeScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kNeScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceNeScalar("aclnnInplaceNeScalar", "ne", 3);

aclnnStatus aclnnInplaceNeScalarGetWorkspaceSize(aclTensor* self, const aclScalar* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kInplaceNeScalar, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceNeScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceNeScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLtTensor("aclnnLtTensor", "lt", 0);

aclnnStatus aclnnLtTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kLtTensor, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnLtTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLtTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceLtTensor("aclnnInplaceLtTensor", "lt", 1);

aclnnStatus aclnnInplaceLtTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kInplaceLtTensor, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceLtTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceLtTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLtScalar("aclnnLtScalar", "lt", 2);

aclnnStatus aclnnLtScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kLtScalar, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnLtScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLtScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceLtScalar("aclnnInplaceLtScalar", "lt", 3);

aclnnStatus aclnnInplaceLtScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kInplaceLtScalar, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceLtScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceLtScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLeTensor("aclnnLeTensor", "le", 0);

aclnnStatus aclnnLeTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kLeTensor, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnLeTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLeTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceLeTensor("aclnnInplaceLeTensor", "le", 1);

aclnnStatus aclnnInplaceLeTensorGetWorkspaceSize(aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kInplaceLeTensor, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceLeTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceLeTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLeScalar("aclnnLeScalar", "le", 2);

aclnnStatus aclnnLeScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kLeScalar, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnLeScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLeScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceLeScalar("aclnnInplaceLeScalar", "le", 3);

aclnnStatus aclnnInplaceLeScalarGetWorkspaceSize(aclTensor* self, const aclScalar* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kInplaceLeScalar, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceLeScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceLeScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kGtTensor("aclnnGtTensor", "gt", 0);

aclnnStatus aclnnGtTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kGtTensor, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnGtTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kGtTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceGtTensor("aclnnInplaceGtTensor", "gt", 1);

aclnnStatus aclnnInplaceGtTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kInplaceGtTensor, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceGtTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceGtTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kGtScalar("aclnnGtScalar", "gt", 2);

aclnnStatus aclnnGtScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kGtScalar, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnGtScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kGtScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceGtScalar("aclnnInplaceGtScalar", "gt", 3);

aclnnStatus aclnnInplaceGtScalarGetWorkspaceSize(aclTensor* self, const aclScalar* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kInplaceGtScalar, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceGtScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceGtScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kGeTensor("aclnnGeTensor", "ge", 0);

aclnnStatus aclnnGeTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kGeTensor, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnGeTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kGeTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceGeTensor("aclnnInplaceGeTensor", "ge", 1);

aclnnStatus aclnnInplaceGeTensorGetWorkspaceSize(aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kInplaceGeTensor, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceGeTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceGeTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kGeScalar("aclnnGeScalar", "ge", 2);

aclnnStatus aclnnGeScalarGetWorkspaceSize(const aclTensor* self, const aclScalar* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kGeScalar, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnGeScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kGeScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceGeScalar("aclnnInplaceGeScalar", "ge", 3);

aclnnStatus aclnnInplaceGeScalarGetWorkspaceSize(aclTensor* self, const aclScalar* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kInplaceGeScalar, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceGeScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceGeScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kIsFinite("aclnnIsFinite", "is_finite", 0);

aclnnStatus aclnnIsFiniteGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare(kIsFinite, {self, out}, workspaceSize, executor);
}

aclnnStatus aclnnIsFinite(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kIsFinite, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kIsInf("aclnnIsInf", "is_inf", 0);

aclnnStatus aclnnIsInfGetWorkspaceSize(const aclTensor* x, const aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare(kIsInf, {x, out}, workspaceSize, executor);
}

aclnnStatus aclnnIsInf(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kIsInf, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kIsPosInf("aclnnIsPosInf", "is_pos_inf", 0);

aclnnStatus aclnnIsPosInfGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare(kIsPosInf, {self, out}, workspaceSize, executor);
}

aclnnStatus aclnnIsPosInf(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kIsPosInf, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kIsNegInf("aclnnIsNegInf", "is_neg_inf", 0);

aclnnStatus aclnnIsNegInfGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  return prepare(kIsNegInf, {self, out}, workspaceSize, executor);
}

aclnnStatus aclnnIsNegInf(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kIsNegInf, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLogicalAnd("aclnnLogicalAnd", "logical_and", 0);

aclnnStatus aclnnLogicalAndGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kLogicalAnd, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnLogicalAnd(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLogicalAnd, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceLogicalAnd("aclnnInplaceLogicalAnd", "logical_and", 1);

aclnnStatus aclnnInplaceLogicalAndGetWorkspaceSize(aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare(kInplaceLogicalAnd, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceLogicalAnd(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream) {
  return enqueue(kInplaceLogicalAnd, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLogicalOr("aclnnLogicalOr", "logical_or", 0);

aclnnStatus aclnnLogicalOrGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kLogicalOr, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnLogicalOr(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLogicalOr, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceLogicalOr("aclnnInplaceLogicalOr", "logical_or", 1);

aclnnStatus aclnnInplaceLogicalOrGetWorkspaceSize(aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare(kInplaceLogicalOr, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceLogicalOr(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                  aclrtStream stream) {
  return enqueue(kInplaceLogicalOr, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLogicalXor("aclnnLogicalXor", "logical_xor", 0);

aclnnStatus aclnnLogicalXorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kLogicalXor, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnLogicalXor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLogicalXor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLogicalNot("aclnnLogicalNot", "logical_not", 0);

aclnnStatus aclnnLogicalNotGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare(kLogicalNot, {self, out}, workspaceSize, executor);
}

aclnnStatus aclnnLogicalNot(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLogicalNot, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceLogicalNot("aclnnInplaceLogicalNot", "logical_not", 1);

aclnnStatus aclnnInplaceLogicalNotGetWorkspaceSize(aclTensor* self, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceLogicalNot, {self}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceLogicalNot(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream) {
  return enqueue(kInplaceLogicalNot, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSWhere("aclnnSWhere", "where", 0);

aclnnStatus aclnnSWhereGetWorkspaceSize(const aclTensor* condition, const aclTensor* self, const aclTensor* other,
                                        aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kSWhere, {condition, self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnSWhere(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSWhere, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSqrt("aclnnSqrt", "sqrt", 0);

aclnnStatus aclnnSqrtGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kSqrt, {self, out}, workspaceSize, executor);
}

aclnnStatus aclnnSqrt(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSqrt, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceSqrt("aclnnInplaceSqrt", "sqrt", 1);

aclnnStatus aclnnInplaceSqrtGetWorkspaceSize(aclTensor* self, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceSqrt, {self}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceSqrt(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceSqrt, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kRsqrt("aclnnRsqrt", "rsqrt", 0);

aclnnStatus aclnnRsqrtGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare(kRsqrt, {self, out}, workspaceSize, executor);
}

aclnnStatus aclnnRsqrt(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kRsqrt, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceRsqrt("aclnnInplaceRsqrt", "rsqrt", 1);

aclnnStatus aclnnInplaceRsqrtGetWorkspaceSize(aclTensor* self, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceRsqrt, {self}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceRsqrt(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceRsqrt, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kReciprocal("aclnnReciprocal", "reciprocal", 0);

aclnnStatus aclnnReciprocalGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare(kReciprocal, {self, out}, workspaceSize, executor);
}

aclnnStatus aclnnReciprocal(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kReciprocal, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceReciprocal("aclnnInplaceReciprocal", "reciprocal", 1);

aclnnStatus aclnnInplaceReciprocalGetWorkspaceSize(const aclTensor* self, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare(kInplaceReciprocal, {self}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceReciprocal(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream) {
  return enqueue(kInplaceReciprocal, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAbs("aclnnAbs", "abs", 0);

aclnnStatus aclnnAbsGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare(kAbs, {self, out}, workspaceSize, executor);
}

aclnnStatus aclnnAbs(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAbs, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kNeg("aclnnNeg", "neg", 0);

aclnnStatus aclnnNegGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare(kNeg, {self, out}, workspaceSize, executor);
}

aclnnStatus aclnnNeg(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kNeg, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceNeg("aclnnInplaceNeg", "neg", 1);

aclnnStatus aclnnInplaceNegGetWorkspaceSize(aclTensor* self, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceNeg, {self}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceNeg(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceNeg, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kNanToNum("aclnnNanToNum", "nan_to_num", 0);

aclnnStatus aclnnNanToNumGetWorkspaceSize(const aclTensor* self, float nan, float posinf, float neginf, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kNanToNum, {self, nan, posinf, neginf, out}, workspaceSize, executor);
}

aclnnStatus aclnnNanToNum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kNanToNum, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceNanToNum("aclnnInplaceNanToNum", "nan_to_num", 1);

aclnnStatus aclnnInplaceNanToNumGetWorkspaceSize(aclTensor* self, float nan, float posinf, float neginf,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceNanToNum, {self, nan, posinf, neginf}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceNanToNum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceNanToNum, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAdd("aclnnAdd", "add", 0);

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor* self, const aclTensor* other, const aclScalar* alpha,
                                     aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kAdd, {self, other, alpha, out}, workspaceSize, executor);
}

aclnnStatus aclnnAdd(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAdd, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceAdd("aclnnInplaceAdd", "add", 1);

aclnnStatus aclnnInplaceAddGetWorkspaceSize(const aclTensor* self, const aclTensor* other, const aclScalar* alpha,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceAdd, {self, other, alpha}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceAdd(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceAdd, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAdds("aclnnAdds", "add", 2);

aclnnStatus aclnnAddsGetWorkspaceSize(const aclTensor* self, const aclScalar* other, const aclScalar* alpha,
                                      aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kAdds, {self, other, alpha, out}, workspaceSize, executor);
}

aclnnStatus aclnnAdds(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAdds, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceAdds("aclnnInplaceAdds", "add", 3);

aclnnStatus aclnnInplaceAddsGetWorkspaceSize(const aclTensor* self, const aclScalar* other, const aclScalar* alpha,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceAdds, {self, other, alpha}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceAdds(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceAdds, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSub("aclnnSub", "sub", 0);

aclnnStatus aclnnSubGetWorkspaceSize(const aclTensor* self, const aclTensor* other, const aclScalar* alpha,
                                     aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kSub, {self, other, alpha, out}, workspaceSize, executor);
}

aclnnStatus aclnnSub(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSub, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceSub("aclnnInplaceSub", "sub", 1);

aclnnStatus aclnnInplaceSubGetWorkspaceSize(aclTensor* self, const aclTensor* other, const aclScalar* alpha,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceSub, {self, other, alpha}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceSub(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceSub, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSubs("aclnnSubs", "sub", 2);

aclnnStatus aclnnSubsGetWorkspaceSize(const aclTensor* self, const aclScalar* other, const aclScalar* alpha,
                                      aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kSubs, {self, other, alpha, out}, workspaceSize, executor);
}

aclnnStatus aclnnSubs(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSubs, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceSubs("aclnnInplaceSubs", "sub", 3);

aclnnStatus aclnnInplaceSubsGetWorkspaceSize(aclTensor* self, const aclScalar* other, const aclScalar* alpha,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceSubs, {self, other, alpha}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceSubs(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceSubs, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kMul("aclnnMul", "mul", 0);

aclnnStatus aclnnMulGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kMul, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnMul(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kMul, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceMul("aclnnInplaceMul", "mul", 1);

aclnnStatus aclnnInplaceMulGetWorkspaceSize(aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare(kInplaceMul, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceMul(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceMul, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kMuls("aclnnMuls", "mul", 2);

aclnnStatus aclnnMulsGetWorkspaceSize(const aclTensor* self, const aclScalar* other, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kMuls, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnMuls(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kMuls, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceMuls("aclnnInplaceMuls", "mul", 3);

aclnnStatus aclnnInplaceMulsGetWorkspaceSize(aclTensor* self, const aclScalar* other, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare(kInplaceMuls, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceMuls(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceMuls, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kDiv("aclnnDiv", "div", 0);

aclnnStatus aclnnDivGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kDiv, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnDiv(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kDiv, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceDiv("aclnnInplaceDiv", "div", 1);

aclnnStatus aclnnInplaceDivGetWorkspaceSize(aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return prepare(kInplaceDiv, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceDiv(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceDiv, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kDivs("aclnnDivs", "div", 2);

aclnnStatus aclnnDivsGetWorkspaceSize(const aclTensor* self, const aclScalar* other, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kDivs, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnDivs(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kDivs, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceDivs("aclnnInplaceDivs", "div", 3);

aclnnStatus aclnnInplaceDivsGetWorkspaceSize(aclTensor* self, const aclScalar* other, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare(kInplaceDivs, {self, other}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceDivs(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceDivs, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kMaximum("aclnnMaximum", "maximum", 0);

aclnnStatus aclnnMaximumGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kMaximum, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnMaximum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kMaximum, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kMinimum("aclnnMinimum", "minimum", 0);

aclnnStatus aclnnMinimumGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kMinimum, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnMinimum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kMinimum, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAll("aclnnAll", "all", 0);

aclnnStatus aclnnAllGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool keepdim, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kAll, {self, dim, keepdim, out}, workspaceSize, executor);
}

aclnnStatus aclnnAll(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAll, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAny("aclnnAny", "any", 0);

aclnnStatus aclnnAnyGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool keepdim, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kAny, {self, dim, keepdim, out}, workspaceSize, executor);
}

aclnnStatus aclnnAny(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAny, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kReduceSum("aclnnReduceSum", "reduce_sum", 0);

aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool keepdim,
                                           aclDataType dtype, aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return prepare(kReduceSum, {self, dim, keepdim, dtype, out}, workspaceSize, executor);
}

aclnnStatus aclnnReduceSum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kReduceSum, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kMean("aclnnMean", "mean", 0);

aclnnStatus aclnnMeanGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool keepdim, aclDataType dtype,
                                      aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kMean, {self, dim, keepdim, dtype, out}, workspaceSize, executor);
}

aclnnStatus aclnnMean(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kMean, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAmax("aclnnAmax", "amax", 0);

aclnnStatus aclnnAmaxGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool keepdim, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kAmax, {self, dim, keepdim, out}, workspaceSize, executor);
}

aclnnStatus aclnnAmax(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAmax, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAmin("aclnnAmin", "amin", 0);

aclnnStatus aclnnAminGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool keepdim, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kAmin, {self, dim, keepdim, out}, workspaceSize, executor);
}

aclnnStatus aclnnAmin(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAmin, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kMax("aclnnMax", "max", 0);

aclnnStatus aclnnMaxGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare(kMax, {self, out}, workspaceSize, executor);
}

aclnnStatus aclnnMax(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kMax, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kMin("aclnnMin", "min", 0);

aclnnStatus aclnnMinGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare(kMin, {self, out}, workspaceSize, executor);
}

aclnnStatus aclnnMin(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kMin, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kArgMax("aclnnArgMax", "argmax", 0);

aclnnStatus aclnnArgMaxGetWorkspaceSize(const aclTensor* input, int64_t dim, bool keepdim, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kArgMax, {input, dim, keepdim, out}, workspaceSize, executor);
}

aclnnStatus aclnnArgMax(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kArgMax, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kCast("aclnnCast", "cast", 0);

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor* self, aclDataType dtype, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kCast, {self, dtype, out}, workspaceSize, executor);
}

aclnnStatus aclnnCast(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kCast, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceCopy("aclnnInplaceCopy", "copy", 0);

aclnnStatus aclnnInplaceCopyGetWorkspaceSize(aclTensor* self, const aclTensor* src, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare(kInplaceCopy, {self, src}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceCopy(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceCopy, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kExpand("aclnnExpand", "expand", 0);

aclnnStatus aclnnExpandGetWorkspaceSize(const aclTensor* self, const aclIntArray* size, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kExpand, {self, size, out}, workspaceSize, executor);
}

aclnnStatus aclnnExpand(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kExpand, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceZero("aclnnInplaceZero", "zero", 0);

aclnnStatus aclnnInplaceZeroGetWorkspaceSize(aclTensor* self, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceZero, {self}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceZero(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceZero, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceFillScalar("aclnnInplaceFillScalar", "fill", 0);

aclnnStatus aclnnInplaceFillScalarGetWorkspaceSize(aclTensor* self, const aclScalar* value, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare(kInplaceFillScalar, {self, value}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceFillScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream) {
  return enqueue(kInplaceFillScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kCat("aclnnCat", "cat", 0);

aclnnStatus aclnnCatGetWorkspaceSize(const aclTensorList* tensors, int64_t dim, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare(kCat, {tensors, dim, out}, workspaceSize, executor);
}

aclnnStatus aclnnCat(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kCat, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kIndexSelect("aclnnIndexSelect", "index_select", 0);

aclnnStatus aclnnIndexSelectGetWorkspaceSize(const aclTensor* input, int64_t dim, const aclTensor* index,
                                             aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kIndexSelect, {input, dim, index, out}, workspaceSize, executor);
}

aclnnStatus aclnnIndexSelect(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kIndexSelect, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLayerNorm("aclnnLayerNorm", "layer_norm", 0);

aclnnStatus aclnnLayerNormGetWorkspaceSize(const aclTensor* input, const aclIntArray* normalizedShape,
                                           const aclTensor* weight, const aclTensor* bias, double eps, aclTensor* out,
                                           aclTensor* mean, aclTensor* rstd, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return prepare(kLayerNorm, {input, normalizedShape, weight, bias, eps, out, mean, rstd}, workspaceSize, executor);
}

aclnnStatus aclnnLayerNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLayerNorm, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kMatmul("aclnnMatmul", "matmul", 0);

aclnnStatus aclnnMatmulGetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                        int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kMatmul, {input, other, out, static_cast<int64_t>(cubeMathType)}, workspaceSize, executor);
}

aclnnStatus aclnnMatmul(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kMatmul, workspace, workspaceSize, executor, stream);
}
