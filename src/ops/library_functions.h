// The functions of one number that the lane vocabulary takes from a library, as X(Name, C's name).
#pragma once

// clang-format off
#define TOLERA_LIBRARY_FUNCTIONS(X) \
  X(Exp, exp) X(Exp2, exp2) X(Expm1, expm1) X(Log, log) X(Log2, log2) X(Log10, log10) \
  X(Log1p, log1p) X(Sin, sin) X(Cos, cos) X(Tan, tan) X(Asin, asin) X(Acos, acos) \
  X(Atan, atan) X(Sinh, sinh) X(Cosh, cosh) X(Tanh, tanh) X(Asinh, asinh) X(Acosh, acosh) \
  X(Atanh, atanh)
// clang-format on
