find_path(TOLERA_GMP_INCLUDE_DIR gmpxx.h)
find_library(TOLERA_GMP_LIBRARY NAMES libgmp.a gmp)
if(NOT TOLERA_GMP_INCLUDE_DIR OR NOT TOLERA_GMP_LIBRARY)
  message(FATAL_ERROR "GMP is not installed. Install it: on Debian and Ubuntu the package is libgmp-dev.")
endif()

file(READ cases.json cases_json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cases.json)
configure_file(cases_json.h.in generated/cases_json.h @ONLY)

# The reference, random tensors and properties.
tolera_test_library(tolera_reference STATIC exact_rule.cc hard_cases.cc hard_pairs.cc
                    property.cc random.cc tensor.cc values.cc)
target_include_directories(tolera_reference SYSTEM PRIVATE ${TOLERA_GMP_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(tolera_reference PUBLIC tolera_core PRIVATE nlohmann_json::nlohmann_json rapidcheck ${TOLERA_GMP_LIBRARY})
set_source_files_properties(hard_cases.cc property.cc PROPERTIES COMPILE_OPTIONS -O0)

tolera_test_library(tolera_sweep STATIC device_under_test.cc samples.cc sweep.cc sweep_check.cc sweep_operands.cc typing.cc)
# Tests with no device link this file alone.
set_source_files_properties(typing.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(tolera_sweep PUBLIC tolera_reference tolera_entries tolera_plan)
