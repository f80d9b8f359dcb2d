cmake_minimum_required(VERSION 3.25)
project(tolera VERSION 0.1.0 DESCRIPTION "Do these two tensors agree, and if not, where and why?" LANGUAGES C CXX)

option(TOLERA_ACL "Build the AscendCL and aclnn C interface" ON)
option(TOLERA_PYTHON "Build the Python extension; needs nanobind and NumPy in the Python that is found" OFF)
option(TOLERA_CUDA "Build the CUDA back end if nvcc is found" ON)
option(TOLERA_SANITIZE "Add the libFuzzer targets to the tests; use the sanitize preset" OFF)
option(TOLERA_DEVELOP "Build tests, benchmarks, examples and the code generator" OFF)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

add_subdirectory(src)
include(cmake/Dist.cmake)

if(TOLERA_PYTHON)
  add_subdirectory(python)
endif()

if(TOLERA_DEVELOP)
  enable_testing()
  add_subdirectory(tools/generate)
  add_subdirectory(tests)
  if(TOLERA_ACL)
    add_subdirectory(bench)
  endif()
  add_subdirectory(examples)
  include(cmake/Lint.cmake)
endif()
