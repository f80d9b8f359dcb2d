// The built-in kernels for the chosen target. Each list has a source file of its own, so that they build side by side.
#pragma once

#include <vector>

#include "cpu/kernels.h"

namespace tolera::cpu {

std::vector<Kernel> truth_kernels();
std::vector<Kernel> math_kernels();
std::vector<Kernel> function_kernels();
std::vector<Kernel> row_kernels();
std::vector<Kernel> product_kernels();
std::vector<Kernel> matrix_kernels();
std::vector<Kernel> scalar_kernels();
inline constexpr std::array kKernelLists{truth_kernels,   math_kernels,   function_kernels, row_kernels,
                                         product_kernels, matrix_kernels, scalar_kernels};

std::vector<Kernel> scalar_conversions();  // every pair of dtypes
std::vector<Kernel> vector_conversions();  // the common ones

}  // namespace tolera::cpu
