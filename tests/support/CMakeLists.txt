find_path(TOLERA_GMP_INCLUDE_DIR gmpxx.h)
find_library(TOLERA_GMP_LIBRARY NAMES libgmp.a gmp)
if(NOT TOLERA_GMP_INCLUDE_DIR OR NOT TOLERA_GMP_LIBRARY)
  message(FATAL_ERROR "GMP is not installed. Install it: on Debian and Ubuntu the package is libgmp-dev.")
endif()

# The reference, random tensors and properties.
tolera_test_library(tolera_reference STATIC exact_rule.cc property.cc random.cc tensor.cc values.cc)
target_include_directories(tolera_reference SYSTEM PRIVATE ${TOLERA_GMP_INCLUDE_DIR})
target_link_libraries(tolera_reference PUBLIC tolera_core PRIVATE rapidcheck ${TOLERA_GMP_LIBRARY})

tolera_test_library(tolera_sweep STATIC device_under_test.cc sweep.cc sweep_check.cc sweep_operands.cc typing.cc)
target_link_libraries(tolera_sweep PUBLIC tolera_reference tolera_plan)
