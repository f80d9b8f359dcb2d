// Generated from the definitions in src/ops by `make generate`. Do not edit.
#include "tolera/ops.gen.h"

#include "api/run.h"

namespace tolera {

void is_close(const View& self, const Input& other, const MutableView& out, double rtol, double atol, bool equal_nan) {
  static const ops::OpDef& op = api::op_named("is_close");
  api::run(op, {self, other, rtol, atol, equal_nan, out});
}

bool equal(const View& self, const Input& other) {
  static const ops::OpDef& op = api::op_named("equal");
  bool result{};
  api::run(op, {self, other, MutableView(&result, Dims{1})});
  return result;
}

float data_compare(const View& x1, const Input& x2, double atol, double rtol) {
  static const ops::OpDef& op = api::op_named("data_compare");
  float result{};
  api::run(op, {x1, x2, atol, rtol, MutableView(&result, Dims{1})});
  return result;
}

void sqrt(const View& self, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("sqrt");
  api::run(op, {self, out});
}

void cast(const View& self, DType dtype, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("cast");
  api::run(op, {self, dtype, out});
}

void copy(const MutableView& self, const Input& src) {
  static const ops::OpDef& op = api::op_named("copy");
  api::run(op, {self, src});
}

void expand(const View& self, const Dims& size, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("expand");
  api::run(op, {self, size, out});
}

}  // namespace tolera
