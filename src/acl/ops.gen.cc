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

constinit const EntryPoint kRsubs("aclnnRsubs", "rsub", 0);

aclnnStatus aclnnRsubsGetWorkspaceSize(const aclTensor* input, const aclScalar* other, const aclScalar* alpha,
                                       aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kRsubs, {input, other, alpha, out}, workspaceSize, executor);
}

aclnnStatus aclnnRsubs(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kRsubs, workspace, workspaceSize, executor, stream);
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

constinit const EntryPoint kForeachMulScalar("aclnnForeachMulScalar", "mul", 4);

aclnnStatus aclnnForeachMulScalarGetWorkspaceSize(const aclTensorList* x, const aclTensor* scalar,
                                                  const aclTensorList* out, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare(kForeachMulScalar, {x, scalar, out}, workspaceSize, executor);
}

aclnnStatus aclnnForeachMulScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                  aclrtStream stream) {
  return enqueue(kForeachMulScalar, workspace, workspaceSize, executor, stream);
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

constinit const EntryPoint kFloor("aclnnFloor", "floor", 0);

aclnnStatus aclnnFloorGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare(kFloor, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnFloor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kFloor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kCeil("aclnnCeil", "ceil", 0);

aclnnStatus aclnnCeilGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kCeil, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnCeil(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kCeil, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kTrunc("aclnnTrunc", "trunc", 0);

aclnnStatus aclnnTruncGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare(kTrunc, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnTrunc(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kTrunc, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kRound("aclnnRound", "round", 0);

aclnnStatus aclnnRoundGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare(kRound, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnRound(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kRound, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kRoundDecimals("aclnnRoundDecimals", "round", 1);

aclnnStatus aclnnRoundDecimalsGetWorkspaceSize(const aclTensor* input, int64_t decimals, aclTensor* out,
                                               uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kRoundDecimals, {input, decimals, out}, workspaceSize, executor);
}

aclnnStatus aclnnRoundDecimals(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kRoundDecimals, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSign("aclnnSign", "sign", 0);

aclnnStatus aclnnSignGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kSign, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnSign(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSign, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSignbit("aclnnSignbit", "signbit", 0);

aclnnStatus aclnnSignbitGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare(kSignbit, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnSignbit(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSignbit, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kFloorDivide("aclnnFloorDivide", "floor_divide", 0);

aclnnStatus aclnnFloorDivideGetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kFloorDivide, {input, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnFloorDivide(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kFloorDivide, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kDivMod("aclnnDivMod", "divide", 0);

aclnnStatus aclnnDivModGetWorkspaceSize(const aclTensor* input, const aclTensor* other, int roundingMode,
                                        aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kDivMod, {input, other, static_cast<int64_t>(roundingMode), out}, workspaceSize, executor);
}

aclnnStatus aclnnDivMod(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kDivMod, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kFmodTensor("aclnnFmodTensor", "fmod", 0);

aclnnStatus aclnnFmodTensorGetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kFmodTensor, {input, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnFmodTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kFmodTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kRemainderTensorTensor("aclnnRemainderTensorTensor", "remainder", 0);

aclnnStatus aclnnRemainderTensorTensorGetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kRemainderTensorTensor, {input, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnRemainderTensorTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                       aclrtStream stream) {
  return enqueue(kRemainderTensorTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kGcd("aclnnGcd", "gcd", 0);

aclnnStatus aclnnGcdGetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kGcd, {input, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnGcd(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kGcd, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kExp("aclnnExp", "exp", 0);

aclnnStatus aclnnExpGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare(kExp, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnExp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kExp, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceExp("aclnnInplaceExp", "exp", 1);

aclnnStatus aclnnInplaceExpGetWorkspaceSize(aclTensor* input, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceExp, {input}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceExp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceExp, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kExp2("aclnnExp2", "exp2", 0);

aclnnStatus aclnnExp2GetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kExp2, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnExp2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kExp2, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kExpm1("aclnnExpm1", "expm1", 0);

aclnnStatus aclnnExpm1GetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare(kExpm1, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnExpm1(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kExpm1, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLog("aclnnLog", "log", 0);

aclnnStatus aclnnLogGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare(kLog, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnLog(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLog, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceLog("aclnnInplaceLog", "log", 1);

aclnnStatus aclnnInplaceLogGetWorkspaceSize(aclTensor* input, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceLog, {input}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceLog(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceLog, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLog2("aclnnLog2", "log2", 0);

aclnnStatus aclnnLog2GetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kLog2, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnLog2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLog2, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLog10("aclnnLog10", "log10", 0);

aclnnStatus aclnnLog10GetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare(kLog10, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnLog10(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLog10, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLog1p("aclnnLog1p", "log1p", 0);

aclnnStatus aclnnLog1pGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare(kLog1p, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnLog1p(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLog1p, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSin("aclnnSin", "sin", 0);

aclnnStatus aclnnSinGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare(kSin, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnSin(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSin, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceSin("aclnnInplaceSin", "sin", 1);

aclnnStatus aclnnInplaceSinGetWorkspaceSize(aclTensor* input, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceSin, {input}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceSin(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceSin, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kCos("aclnnCos", "cos", 0);

aclnnStatus aclnnCosGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare(kCos, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnCos(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kCos, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceCos("aclnnInplaceCos", "cos", 1);

aclnnStatus aclnnInplaceCosGetWorkspaceSize(aclTensor* input, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceCos, {input}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceCos(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceCos, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kTan("aclnnTan", "tan", 0);

aclnnStatus aclnnTanGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare(kTan, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnTan(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kTan, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceTan("aclnnInplaceTan", "tan", 1);

aclnnStatus aclnnInplaceTanGetWorkspaceSize(aclTensor* input, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceTan, {input}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceTan(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceTan, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAsin("aclnnAsin", "asin", 0);

aclnnStatus aclnnAsinGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kAsin, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnAsin(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAsin, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAcos("aclnnAcos", "acos", 0);

aclnnStatus aclnnAcosGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kAcos, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnAcos(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAcos, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAtan("aclnnAtan", "atan", 0);

aclnnStatus aclnnAtanGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kAtan, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnAtan(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAtan, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSinh("aclnnSinh", "sinh", 0);

aclnnStatus aclnnSinhGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kSinh, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnSinh(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSinh, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kCosh("aclnnCosh", "cosh", 0);

aclnnStatus aclnnCoshGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kCosh, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnCosh(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kCosh, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kTanh("aclnnTanh", "tanh", 0);

aclnnStatus aclnnTanhGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kTanh, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnTanh(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kTanh, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAsinh("aclnnAsinh", "asinh", 0);

aclnnStatus aclnnAsinhGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare(kAsinh, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnAsinh(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAsinh, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAcosh("aclnnAcosh", "acosh", 0);

aclnnStatus aclnnAcoshGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare(kAcosh, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnAcosh(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAcosh, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAtanh("aclnnAtanh", "atanh", 0);

aclnnStatus aclnnAtanhGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor) {
  return prepare(kAtanh, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnAtanh(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAtanh, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSinc("aclnnSinc", "sinc", 0);

aclnnStatus aclnnSincGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kSinc, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnSinc(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSinc, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAtan2("aclnnAtan2", "atan2", 0);

aclnnStatus aclnnAtan2GetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kAtan2, {input, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnAtan2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAtan2, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLogAddExp("aclnnLogAddExp", "logaddexp", 0);

aclnnStatus aclnnLogAddExpGetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kLogAddExp, {input, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnLogAddExp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLogAddExp, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLogAddExp2("aclnnLogAddExp2", "logaddexp2", 0);

aclnnStatus aclnnLogAddExp2GetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kLogAddExp2, {input, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnLogAddExp2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLogAddExp2, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kPowTensorScalar("aclnnPowTensorScalar", "pow", 0);

aclnnStatus aclnnPowTensorScalarGetWorkspaceSize(const aclTensor* input, const aclScalar* exponent, aclTensor* out,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kPowTensorScalar, {input, exponent, out}, workspaceSize, executor);
}

aclnnStatus aclnnPowTensorScalar(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kPowTensorScalar, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kPowScalarTensor("aclnnPowScalarTensor", "pow", 1);

aclnnStatus aclnnPowScalarTensorGetWorkspaceSize(const aclScalar* input, const aclTensor* exponent, aclTensor* out,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kPowScalarTensor, {input, exponent, out}, workspaceSize, executor);
}

aclnnStatus aclnnPowScalarTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kPowScalarTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kPowTensorTensor("aclnnPowTensorTensor", "pow", 2);

aclnnStatus aclnnPowTensorTensorGetWorkspaceSize(const aclTensor* input, const aclTensor* exponent, aclTensor* out,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kPowTensorTensor, {input, exponent, out}, workspaceSize, executor);
}

aclnnStatus aclnnPowTensorTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kPowTensorTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplacePowTensorTensor("aclnnInplacePowTensorTensor", "pow", 3);

aclnnStatus aclnnInplacePowTensorTensorGetWorkspaceSize(aclTensor* input, const aclTensor* exponent,
                                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplacePowTensorTensor, {input, exponent}, workspaceSize, executor);
}

aclnnStatus aclnnInplacePowTensorTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                        aclrtStream stream) {
  return enqueue(kInplacePowTensorTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kRelu("aclnnRelu", "relu", 0);

aclnnStatus aclnnReluGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kRelu, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnRelu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kRelu, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLeakyRelu("aclnnLeakyRelu", "leaky_relu", 0);

aclnnStatus aclnnLeakyReluGetWorkspaceSize(const aclTensor* input, const aclScalar* negativeSlope, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kLeakyRelu, {input, negativeSlope, out}, workspaceSize, executor);
}

aclnnStatus aclnnLeakyRelu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLeakyRelu, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSigmoid("aclnnSigmoid", "sigmoid", 0);

aclnnStatus aclnnSigmoidGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare(kSigmoid, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnSigmoid(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSigmoid, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSilu("aclnnSilu", "silu", 0);

aclnnStatus aclnnSiluGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kSilu, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnSilu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSilu, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kHardsigmoid("aclnnHardsigmoid", "hardsigmoid", 0);

aclnnStatus aclnnHardsigmoidGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare(kHardsigmoid, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnHardsigmoid(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kHardsigmoid, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kHardswish("aclnnHardswish", "hardswish", 0);

aclnnStatus aclnnHardswishGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return prepare(kHardswish, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnHardswish(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kHardswish, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kGelu("aclnnGelu", "gelu", 0);

aclnnStatus aclnnGeluGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kGelu, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnGelu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kGelu, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kGeluV2("aclnnGeluV2", "gelu", 1);

aclnnStatus aclnnGeluV2GetWorkspaceSize(const aclTensor* input, int64_t approximate, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kGeluV2, {input, approximate, out}, workspaceSize, executor);
}

aclnnStatus aclnnGeluV2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kGeluV2, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kElu("aclnnElu", "elu", 0);

aclnnStatus aclnnEluGetWorkspaceSize(const aclTensor* input, const aclScalar* alpha, const aclScalar* scale,
                                     const aclScalar* inputScale, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare(kElu, {input, alpha, scale, inputScale, out}, workspaceSize, executor);
}

aclnnStatus aclnnElu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kElu, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSoftplus("aclnnSoftplus", "softplus", 0);

aclnnStatus aclnnSoftplusGetWorkspaceSize(const aclTensor* input, const aclScalar* beta, const aclScalar* threshold,
                                          aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kSoftplus, {input, beta, threshold, out}, workspaceSize, executor);
}

aclnnStatus aclnnSoftplus(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSoftplus, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSwiGlu("aclnnSwiGlu", "swiglu", 0);

aclnnStatus aclnnSwiGluGetWorkspaceSize(const aclTensor* input, int64_t dim, aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return prepare(kSwiGlu, {input, dim, out}, workspaceSize, executor);
}

aclnnStatus aclnnSwiGlu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSwiGlu, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kGeGluV3("aclnnGeGluV3", "geglu", 0);

aclnnStatus aclnnGeGluV3GetWorkspaceSize(const aclTensor* input, int64_t dim, int64_t approximate, bool activateLeft,
                                         aclTensor* out, aclTensor* gate, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare(kGeGluV3, {input, dim, approximate, activateLeft, out, gate}, workspaceSize, executor);
}

aclnnStatus aclnnGeGluV3(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kGeGluV3, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceThreshold("aclnnInplaceThreshold", "threshold", 0);

aclnnStatus aclnnInplaceThresholdGetWorkspaceSize(aclTensor* input, const aclScalar* threshold, const aclScalar* value,
                                                  uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceThreshold, {input, threshold, value}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceThreshold(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                  aclrtStream stream) {
  return enqueue(kInplaceThreshold, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kHeaviside("aclnnHeaviside", "heaviside", 0);

aclnnStatus aclnnHeavisideGetWorkspaceSize(const aclTensor* input, const aclTensor* values, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kHeaviside, {input, values, out}, workspaceSize, executor);
}

aclnnStatus aclnnHeaviside(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kHeaviside, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kClamp("aclnnClamp", "clamp", 0);

aclnnStatus aclnnClampGetWorkspaceSize(const aclTensor* input, const aclScalar* min, const aclScalar* max,
                                       aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kClamp, {input, min, max, out}, workspaceSize, executor);
}

aclnnStatus aclnnClamp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kClamp, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kClampTensor("aclnnClampTensor", "clamp", 1);

aclnnStatus aclnnClampTensorGetWorkspaceSize(const aclTensor* input, const aclTensor* min, const aclTensor* max,
                                             aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kClampTensor, {input, min, max, out}, workspaceSize, executor);
}

aclnnStatus aclnnClampTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kClampTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kClampMin("aclnnClampMin", "clamp_min", 0);

aclnnStatus aclnnClampMinGetWorkspaceSize(const aclTensor* input, const aclScalar* min, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kClampMin, {input, min, out}, workspaceSize, executor);
}

aclnnStatus aclnnClampMin(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kClampMin, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kClampMinTensor("aclnnClampMinTensor", "clamp_min", 1);

aclnnStatus aclnnClampMinTensorGetWorkspaceSize(const aclTensor* input, const aclTensor* min, aclTensor* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kClampMinTensor, {input, min, out}, workspaceSize, executor);
}

aclnnStatus aclnnClampMinTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kClampMinTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kClampMax("aclnnClampMax", "clamp_max", 0);

aclnnStatus aclnnClampMaxGetWorkspaceSize(const aclTensor* input, const aclScalar* max, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kClampMax, {input, max, out}, workspaceSize, executor);
}

aclnnStatus aclnnClampMax(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kClampMax, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceClampMax("aclnnInplaceClampMax", "clamp_max", 1);

aclnnStatus aclnnInplaceClampMaxGetWorkspaceSize(aclTensor* input, const aclScalar* max, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kInplaceClampMax, {input, max}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceClampMax(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceClampMax, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kClampMaxTensor("aclnnClampMaxTensor", "clamp_max", 2);

aclnnStatus aclnnClampMaxTensorGetWorkspaceSize(const aclTensor* input, const aclTensor* max, aclTensor* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kClampMaxTensor, {input, max, out}, workspaceSize, executor);
}

aclnnStatus aclnnClampMaxTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kClampMaxTensor, workspace, workspaceSize, executor, stream);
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

constinit const EntryPoint kProd("aclnnProd", "prod", 0);

aclnnStatus aclnnProdGetWorkspaceSize(const aclTensor* input, aclDataType dtype, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kProd, {input, dtype, out}, workspaceSize, executor);
}

aclnnStatus aclnnProd(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kProd, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kProdDim("aclnnProdDim", "prod", 1);

aclnnStatus aclnnProdDimGetWorkspaceSize(const aclTensor* input, int64_t dim, bool keepdim, aclDataType dtype,
                                         aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kProdDim, {input, dim, keepdim, dtype, out}, workspaceSize, executor);
}

aclnnStatus aclnnProdDim(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kProdDim, workspace, workspaceSize, executor, stream);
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

constinit const EntryPoint kReduceNansum("aclnnReduceNansum", "nansum", 0);

aclnnStatus aclnnReduceNansumGetWorkspaceSize(const aclTensor* input, const aclIntArray* dim, bool keepdim,
                                              aclDataType dtype, aclTensor* out, uint64_t* workspaceSize,
                                              aclOpExecutor** executor) {
  return prepare(kReduceNansum, {input, dim, keepdim, dtype, out}, workspaceSize, executor);
}

aclnnStatus aclnnReduceNansum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kReduceNansum, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kNorm("aclnnNorm", "norm", 0);

aclnnStatus aclnnNormGetWorkspaceSize(const aclTensor* input, const aclScalar* p, const aclIntArray* dim, bool keepdim,
                                      aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kNorm, {input, p, dim, keepdim, out}, workspaceSize, executor);
}

aclnnStatus aclnnNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kNorm, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kCumsum("aclnnCumsum", "cumsum", 0);

aclnnStatus aclnnCumsumGetWorkspaceSize(const aclTensor* input, int64_t dim, aclDataType dtype, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kCumsum, {input, dim, dtype, out}, workspaceSize, executor);
}

aclnnStatus aclnnCumsum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kCumsum, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kCumprod("aclnnCumprod", "cumprod", 0);

aclnnStatus aclnnCumprodGetWorkspaceSize(const aclTensor* input, const aclScalar* dim, aclDataType dtype,
                                         aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kCumprod, {input, dim, dtype, out}, workspaceSize, executor);
}

aclnnStatus aclnnCumprod(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kCumprod, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSort("aclnnSort", "sort", 0);

aclnnStatus aclnnSortGetWorkspaceSize(const aclTensor* input, bool stable, int64_t dim, bool descending,
                                      aclTensor* values, aclTensor* indices, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kSort, {input, stable, dim, descending, values, indices}, workspaceSize, executor);
}

aclnnStatus aclnnSort(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSort, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kArgsort("aclnnArgsort", "argsort", 0);

aclnnStatus aclnnArgsortGetWorkspaceSize(const aclTensor* input, int64_t dim, bool descending, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kArgsort, {input, dim, descending, out}, workspaceSize, executor);
}

aclnnStatus aclnnArgsort(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kArgsort, workspace, workspaceSize, executor, stream);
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

constinit const EntryPoint kReal("aclnnReal", "real", 0);

aclnnStatus aclnnRealGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kReal, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnReal(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kReal, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceOne("aclnnInplaceOne", "ones", 0);

aclnnStatus aclnnInplaceOneGetWorkspaceSize(aclTensor* self, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceOne, {self}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceOne(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceOne, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kEye("aclnnEye", "eye", 0);

aclnnStatus aclnnEyeGetWorkspaceSize(int64_t n, int64_t m, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor) {
  return prepare(kEye, {n, m, out}, workspaceSize, executor);
}

aclnnStatus aclnnEye(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kEye, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kArange("aclnnArange", "arange", 0);

aclnnStatus aclnnArangeGetWorkspaceSize(const aclScalar* start, const aclScalar* end, const aclScalar* step,
                                        aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kArange, {start, end, step, out}, workspaceSize, executor);
}

aclnnStatus aclnnArange(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kArange, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLinspace("aclnnLinspace", "linspace", 0);

aclnnStatus aclnnLinspaceGetWorkspaceSize(const aclScalar* start, const aclScalar* end, int64_t steps, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kLinspace, {start, end, steps, out}, workspaceSize, executor);
}

aclnnStatus aclnnLinspace(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLinspace, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceUniform("aclnnInplaceUniform", "uniform", 0);

aclnnStatus aclnnInplaceUniformGetWorkspaceSize(aclTensor* self, double low, double high, uint64_t seed,
                                                uint64_t offset, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceUniform, {self, low, high, static_cast<int64_t>(seed), static_cast<int64_t>(offset)},
                 workspaceSize, executor);
}

aclnnStatus aclnnInplaceUniform(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceUniform, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceNormal("aclnnInplaceNormal", "normal", 0);

aclnnStatus aclnnInplaceNormalGetWorkspaceSize(aclTensor* self, float mean, float std, int64_t seed, int64_t offset,
                                               uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceNormal, {self, mean, std, seed, offset}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceNormal(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceNormal, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kNormalFloatFloat("aclnnNormalFloatFloat", "normal", 1);

aclnnStatus aclnnNormalFloatFloatGetWorkspaceSize(float mean, float std, int64_t seed, int64_t offset, aclTensor* self,
                                                  uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kNormalFloatFloat, {mean, std, seed, offset, self}, workspaceSize, executor);
}

aclnnStatus aclnnNormalFloatFloat(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                  aclrtStream stream) {
  return enqueue(kNormalFloatFloat, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kBernoulliTensor("aclnnBernoulliTensor", "bernoulli", 0);

aclnnStatus aclnnBernoulliTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* probability, int64_t seed,
                                                 int64_t offset, aclTensor* out, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return prepare(kBernoulliTensor, {self, probability, seed, offset, out}, workspaceSize, executor);
}

aclnnStatus aclnnBernoulliTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kBernoulliTensor, workspace, workspaceSize, executor, stream);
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

constinit const EntryPoint kGatherV2("aclnnGatherV2", "index_select", 1);

aclnnStatus aclnnGatherV2GetWorkspaceSize(const aclTensor* input, int64_t dim, const aclTensor* index, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kGatherV2, {input, dim, index, out}, workspaceSize, executor);
}

aclnnStatus aclnnGatherV2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kGatherV2, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceIndexCopy("aclnnInplaceIndexCopy", "index_copy_", 0);

aclnnStatus aclnnInplaceIndexCopyGetWorkspaceSize(aclTensor* self, int64_t dim, const aclTensor* index,
                                                  const aclTensor* source, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return prepare(kInplaceIndexCopy, {self, dim, index, source}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceIndexCopy(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                  aclrtStream stream) {
  return enqueue(kInplaceIndexCopy, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceIndexFillTensor("aclnnInplaceIndexFillTensor", "index_fill", 0);

aclnnStatus aclnnInplaceIndexFillTensorGetWorkspaceSize(aclTensor* self, int64_t dim, const aclIntArray* index,
                                                        const aclScalar* value, uint64_t* workspaceSize,
                                                        aclOpExecutor** executor) {
  return prepare(kInplaceIndexFillTensor, {self, dim, index, value}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceIndexFillTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                        aclrtStream stream) {
  return enqueue(kInplaceIndexFillTensor, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSlice("aclnnSlice", "slice", 0);

aclnnStatus aclnnSliceGetWorkspaceSize(const aclTensor* input, int64_t dim, int64_t start, int64_t end, int64_t step,
                                       aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kSlice, {input, dim, start, end, step, out}, workspaceSize, executor);
}

aclnnStatus aclnnSlice(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSlice, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kPermute("aclnnPermute", "permute", 0);

aclnnStatus aclnnPermuteGetWorkspaceSize(const aclTensor* input, const aclIntArray* dims, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kPermute, {input, dims, out}, workspaceSize, executor);
}

aclnnStatus aclnnPermute(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kPermute, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kFlatten("aclnnFlatten", "flatten", 0);

aclnnStatus aclnnFlattenGetWorkspaceSize(const aclTensor* input, int64_t axis, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare(kFlatten, {input, axis, out}, workspaceSize, executor);
}

aclnnStatus aclnnFlatten(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kFlatten, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kRepeat("aclnnRepeat", "repeat", 0);

aclnnStatus aclnnRepeatGetWorkspaceSize(const aclTensor* input, const aclIntArray* repeats, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kRepeat, {input, repeats, out}, workspaceSize, executor);
}

aclnnStatus aclnnRepeat(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kRepeat, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kRepeatInterleaveIntWithDim("aclnnRepeatInterleaveIntWithDim", "repeat_interleave", 0);

aclnnStatus aclnnRepeatInterleaveIntWithDimGetWorkspaceSize(const aclTensor* input, int64_t repeats, int64_t dim,
                                                            int64_t outputSize, aclTensor* out, uint64_t* workspaceSize,
                                                            aclOpExecutor** executor) {
  return prepare(kRepeatInterleaveIntWithDim, {input, repeats, dim, outputSize, out}, workspaceSize, executor);
}

aclnnStatus aclnnRepeatInterleaveIntWithDim(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                            aclrtStream stream) {
  return enqueue(kRepeatInterleaveIntWithDim, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kRoll("aclnnRoll", "roll", 0);

aclnnStatus aclnnRollGetWorkspaceSize(const aclTensor* input, const aclIntArray* shifts, const aclIntArray* dims,
                                      aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kRoll, {input, shifts, dims, out}, workspaceSize, executor);
}

aclnnStatus aclnnRoll(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kRoll, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kTril("aclnnTril", "tril", 0);

aclnnStatus aclnnTrilGetWorkspaceSize(const aclTensor* input, int64_t diagonal, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kTril, {input, diagonal, out}, workspaceSize, executor);
}

aclnnStatus aclnnTril(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kTril, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kTriu("aclnnTriu", "triu", 0);

aclnnStatus aclnnTriuGetWorkspaceSize(const aclTensor* input, int64_t diagonal, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kTriu, {input, diagonal, out}, workspaceSize, executor);
}

aclnnStatus aclnnTriu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kTriu, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceTriu("aclnnInplaceTriu", "triu", 1);

aclnnStatus aclnnInplaceTriuGetWorkspaceSize(aclTensor* input, int64_t diagonal, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare(kInplaceTriu, {input, diagonal}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceTriu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceTriu, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kConstantPadNd("aclnnConstantPadNd", "constant_pad_nd", 0);

aclnnStatus aclnnConstantPadNdGetWorkspaceSize(const aclTensor* input, const aclIntArray* pad, const aclScalar* value,
                                               aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kConstantPadNd, {input, pad, value, out}, workspaceSize, executor);
}

aclnnStatus aclnnConstantPadNd(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kConstantPadNd, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kReflectionPad1d("aclnnReflectionPad1d", "reflection_pad1d", 0);

aclnnStatus aclnnReflectionPad1dGetWorkspaceSize(const aclTensor* input, const aclIntArray* padding, aclTensor* out,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kReflectionPad1d, {input, padding, out}, workspaceSize, executor);
}

aclnnStatus aclnnReflectionPad1d(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kReflectionPad1d, workspace, workspaceSize, executor, stream);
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

constinit const EntryPoint kGroupNorm("aclnnGroupNorm", "group_norm", 0);

aclnnStatus aclnnGroupNormGetWorkspaceSize(const aclTensor* x, const aclTensor* gamma, const aclTensor* beta, int64_t n,
                                           int64_t c, int64_t hw, int64_t groups, double epsilon, aclTensor* out,
                                           aclTensor* mean, aclTensor* rstd, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  return prepare(kGroupNorm, {x, gamma, beta, n, c, hw, groups, epsilon, out, mean, rstd}, workspaceSize, executor);
}

aclnnStatus aclnnGroupNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kGroupNorm, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kRmsNorm("aclnnRmsNorm", "rms_norm", 0);

aclnnStatus aclnnRmsNormGetWorkspaceSize(const aclTensor* x, const aclTensor* gamma, double epsilon, aclTensor* y,
                                         aclTensor* rstd, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kRmsNorm, {x, gamma, epsilon, y, rstd}, workspaceSize, executor);
}

aclnnStatus aclnnRmsNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kRmsNorm, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAddRmsNorm("aclnnAddRmsNorm", "add_rms_norm", 0);

aclnnStatus aclnnAddRmsNormGetWorkspaceSize(const aclTensor* input, const aclTensor* other, const aclTensor* weight,
                                            double eps, aclTensor* out, aclTensor* rstd, aclTensor* sum,
                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kAddRmsNorm, {input, other, weight, eps, out, rstd, sum}, workspaceSize, executor);
}

aclnnStatus aclnnAddRmsNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAddRmsNorm, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSoftmax("aclnnSoftmax", "softmax", 0);

aclnnStatus aclnnSoftmaxGetWorkspaceSize(const aclTensor* input, int64_t dim, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare(kSoftmax, {input, dim, out}, workspaceSize, executor);
}

aclnnStatus aclnnSoftmax(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSoftmax, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSoftmaxCrossEntropyWithLogits("aclnnSoftmaxCrossEntropyWithLogits", "softmax_cross_entropy", 0);

aclnnStatus aclnnSoftmaxCrossEntropyWithLogitsGetWorkspaceSize(const aclTensor* logits, const aclTensor* labels,
                                                               aclTensor* loss, aclTensor* gradient,
                                                               uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kSoftmaxCrossEntropyWithLogits, {logits, labels, loss, gradient}, workspaceSize, executor);
}

aclnnStatus aclnnSoftmaxCrossEntropyWithLogits(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                               aclrtStream stream) {
  return enqueue(kSoftmaxCrossEntropyWithLogits, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kMatmul("aclnnMatmul", "matmul", 0);

aclnnStatus aclnnMatmulGetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                        int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kMatmul, {input, other, out, static_cast<int64_t>(cubeMathType)}, workspaceSize, executor);
}

aclnnStatus aclnnMatmul(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kMatmul, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kTransMatmulWeight("aclnnTransMatmulWeight", "matmul", 1);

aclnnStatus aclnnTransMatmulWeightGetWorkspaceSize(aclTensor* weight, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return prepare(kTransMatmulWeight, {weight}, workspaceSize, executor);
}

aclnnStatus aclnnTransMatmulWeight(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream) {
  return enqueue(kTransMatmulWeight, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kMm("aclnnMm", "mm", 0);

aclnnStatus aclnnMmGetWorkspaceSize(const aclTensor* input, const aclTensor* mat2, aclTensor* out, int8_t cubeMathType,
                                    uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kMm, {input, mat2, out, static_cast<int64_t>(cubeMathType)}, workspaceSize, executor);
}

aclnnStatus aclnnMm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kMm, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kBatchMatMul("aclnnBatchMatMul", "bmm", 0);

aclnnStatus aclnnBatchMatMulGetWorkspaceSize(const aclTensor* input, const aclTensor* mat2, aclTensor* out,
                                             int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kBatchMatMul, {input, mat2, out, static_cast<int64_t>(cubeMathType)}, workspaceSize, executor);
}

aclnnStatus aclnnBatchMatMul(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kBatchMatMul, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kMv("aclnnMv", "mv", 0);

aclnnStatus aclnnMvGetWorkspaceSize(const aclTensor* input, const aclTensor* vec, aclTensor* out, int8_t cubeMathType,
                                    uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kMv, {input, vec, out, static_cast<int64_t>(cubeMathType)}, workspaceSize, executor);
}

aclnnStatus aclnnMv(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kMv, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kDot("aclnnDot", "dot", 0);

aclnnStatus aclnnDotGetWorkspaceSize(const aclTensor* input, const aclTensor* tensor, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kDot, {input, tensor, out}, workspaceSize, executor);
}

aclnnStatus aclnnDot(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kDot, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kEinsum("aclnnEinsum", "einsum", 0);

aclnnStatus aclnnEinsumGetWorkspaceSize(const aclTensorList* operands, const char* equation, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kEinsum, {operands, equation, out}, workspaceSize, executor);
}

aclnnStatus aclnnEinsum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kEinsum, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kWeightQuantBatchMatmulV2("aclnnWeightQuantBatchMatmulV2", "weight_quant_matmul", 0);

aclnnStatus aclnnWeightQuantBatchMatmulV2GetWorkspaceSize(const aclTensor* x, const aclTensor* weight,
                                                          const aclTensor* antiquantScale,
                                                          const aclTensor* antiquantOffset, const aclTensor* quantScale,
                                                          const aclTensor* quantOffset, const aclTensor* bias,
                                                          int antiquantGroupSize, aclTensor* y, uint64_t* workspaceSize,
                                                          aclOpExecutor** executor) {
  return prepare(kWeightQuantBatchMatmulV2, {x, weight, antiquantScale, antiquantOffset, quantScale, quantOffset, bias,
                 static_cast<int64_t>(antiquantGroupSize), y}, workspaceSize, executor);
}

aclnnStatus aclnnWeightQuantBatchMatmulV2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                          aclrtStream stream) {
  return enqueue(kWeightQuantBatchMatmulV2, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kRotaryPositionEmbedding("aclnnRotaryPositionEmbedding", "rotary_embedding", 0);

aclnnStatus aclnnRotaryPositionEmbeddingGetWorkspaceSize(const aclTensor* input, const aclTensor* cos,
                                                         const aclTensor* sin, int64_t mode, const aclTensor* out,
                                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kRotaryPositionEmbedding, {input, cos, sin, mode, out}, workspaceSize, executor);
}

aclnnStatus aclnnRotaryPositionEmbedding(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                         aclrtStream stream) {
  return enqueue(kRotaryPositionEmbedding, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kFusedInferAttentionScoreV2("aclnnFusedInferAttentionScoreV2", "scaled_dot_product_attention", 0);

aclnnStatus aclnnFusedInferAttentionScoreV2GetWorkspaceSize(const aclTensor* query, const aclTensorList* key,
                                                            const aclTensorList* value, const aclTensor* pseShift,
                                                            const aclTensor* attenMask,
                                                            const aclIntArray* actualSeqLengths,
                                                            const aclIntArray* actualSeqLengthsKv,
                                                            const aclTensor* deqScale1, const aclTensor* quantScale1,
                                                            const aclTensor* deqScale2, const aclTensor* quantScale2,
                                                            const aclTensor* quantOffset2,
                                                            const aclTensor* antiquantScale,
                                                            const aclTensor* antiquantOffset,
                                                            const aclTensor* blockTable,
                                                            const aclTensor* queryPaddingSize,
                                                            const aclTensor* kvPaddingSize,
                                                            const aclTensor* keyAntiquantScale,
                                                            const aclTensor* keyAntiquantOffset,
                                                            const aclTensor* valueAntiquantScale,
                                                            const aclTensor* valueAntiquantOffset,
                                                            const aclTensor* keySharedPrefix,
                                                            const aclTensor* valueSharedPrefix,
                                                            const aclIntArray* actualSharedPrefixLen, int64_t numHeads,
                                                            double scale, int64_t preTokens, int64_t nextTokens,
                                                            char* inputLayout, int64_t numKeyValueHeads,
                                                            int64_t sparseMode, int64_t innerPrecise, int64_t blockSize,
                                                            int64_t antiquantMode, bool softmaxLseFlag,
                                                            int64_t keyAntiquantMode, int64_t valueAntiquantMode,
                                                            aclTensor* out, aclTensor* softmaxLse,
                                                            uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kFusedInferAttentionScoreV2, {query, key, value, pseShift, attenMask, actualSeqLengths,
                 actualSeqLengthsKv, deqScale1, quantScale1, deqScale2, quantScale2, quantOffset2, antiquantScale,
                 antiquantOffset, blockTable, queryPaddingSize, kvPaddingSize, keyAntiquantScale, keyAntiquantOffset,
                 valueAntiquantScale, valueAntiquantOffset, keySharedPrefix, valueSharedPrefix, actualSharedPrefixLen,
                 numHeads, scale, preTokens, nextTokens, inputLayout, numKeyValueHeads,
                 static_cast<int64_t>(sparseMode), innerPrecise, static_cast<int64_t>(blockSize),
                 static_cast<int64_t>(antiquantMode), static_cast<int64_t>(softmaxLseFlag),
                 static_cast<int64_t>(keyAntiquantMode), static_cast<int64_t>(valueAntiquantMode), out, softmaxLse},
                 workspaceSize, executor);
}

aclnnStatus aclnnFusedInferAttentionScoreV2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                            aclrtStream stream) {
  return enqueue(kFusedInferAttentionScoreV2, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kConvolution("aclnnConvolution", "convolution", 0);

aclnnStatus aclnnConvolutionGetWorkspaceSize(const aclTensor* input, const aclTensor* weight, const aclTensor* bias,
                                             const aclIntArray* stride, const aclIntArray* padding,
                                             const aclIntArray* dilation, bool transposed,
                                             const aclIntArray* outputPadding, int64_t groups, aclTensor* out,
                                             int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kConvolution, {input, weight, bias, stride, padding, dilation, transposed, outputPadding, groups, out,
                 static_cast<int64_t>(cubeMathType)}, workspaceSize, executor);
}

aclnnStatus aclnnConvolution(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kConvolution, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kIm2col("aclnnIm2col", "unfold", 0);

aclnnStatus aclnnIm2colGetWorkspaceSize(const aclTensor* input, const aclIntArray* kernelSize,
                                        const aclIntArray* dilation, const aclIntArray* padding,
                                        const aclIntArray* stride, aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return prepare(kIm2col, {input, kernelSize, dilation, padding, stride, out}, workspaceSize, executor);
}

aclnnStatus aclnnIm2col(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kIm2col, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kMaxPool("aclnnMaxPool", "max_pool2d", 0);

aclnnStatus aclnnMaxPoolGetWorkspaceSize(const aclTensor* input, const aclIntArray* kernelShape,
                                         const aclIntArray* strides, int64_t autoPad, const aclIntArray* pads,
                                         const aclIntArray* dilations, int64_t ceilMode, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kMaxPool, {input, kernelShape, strides, static_cast<int64_t>(autoPad), pads, dilations, ceilMode, out},
                 workspaceSize, executor);
}

aclnnStatus aclnnMaxPool(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kMaxPool, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kAvgPool2d("aclnnAvgPool2d", "avg_pool2d", 0);

aclnnStatus aclnnAvgPool2dGetWorkspaceSize(const aclTensor* input, const aclIntArray* kernelSize,
                                           const aclIntArray* stride, const aclIntArray* padding, bool ceilMode,
                                           bool countIncludePad, int64_t divisorOverride, int8_t cubeMathType,
                                           aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kAvgPool2d, {input, kernelSize, stride, padding, ceilMode, countIncludePad, divisorOverride,
                 static_cast<int64_t>(cubeMathType), out}, workspaceSize, executor);
}

aclnnStatus aclnnAvgPool2d(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kAvgPool2d, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kUpsampleNearest2d("aclnnUpsampleNearest2d", "upsample_nearest2d", 0);

aclnnStatus aclnnUpsampleNearest2dGetWorkspaceSize(const aclTensor* input, const aclIntArray* outputSize,
                                                   aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kUpsampleNearest2d, {input, outputSize, out}, workspaceSize, executor);
}

aclnnStatus aclnnUpsampleNearest2d(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream) {
  return enqueue(kUpsampleNearest2d, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInverse("aclnnInverse", "inverse", 0);

aclnnStatus aclnnInverseGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare(kInverse, {input, out}, workspaceSize, executor);
}

aclnnStatus aclnnInverse(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInverse, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSlogdet("aclnnSlogdet", "slogdet", 0);

aclnnStatus aclnnSlogdetGetWorkspaceSize(const aclTensor* input, aclTensor* sign, aclTensor* logabsdet,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kSlogdet, {input, sign, logabsdet}, workspaceSize, executor);
}

aclnnStatus aclnnSlogdet(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSlogdet, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLinalgQr("aclnnLinalgQr", "qr", 0);

aclnnStatus aclnnLinalgQrGetWorkspaceSize(const aclTensor* input, int64_t mode, aclTensor* q, aclTensor* r,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kLinalgQr, {input, mode, q, r}, workspaceSize, executor);
}

aclnnStatus aclnnLinalgQr(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLinalgQr, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kTriangularSolve("aclnnTriangularSolve", "triangular_solve", 0);

aclnnStatus aclnnTriangularSolveGetWorkspaceSize(const aclTensor* input, const aclTensor* A, bool upper, bool transpose,
                                                 bool unitriangular, aclTensor* solution, aclTensor* clonedCoefficient,
                                                 uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kTriangularSolve, {input, A, upper, transpose, unitriangular, solution, clonedCoefficient},
                 workspaceSize, executor);
}

aclnnStatus aclnnTriangularSolve(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kTriangularSolve, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kLinalgCross("aclnnLinalgCross", "cross", 0);

aclnnStatus aclnnLinalgCrossGetWorkspaceSize(const aclTensor* input, const aclTensor* other, int64_t dim,
                                             aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kLinalgCross, {input, other, dim, out}, workspaceSize, executor);
}

aclnnStatus aclnnLinalgCross(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kLinalgCross, workspace, workspaceSize, executor, stream);
}
