add_custom_target(cpp_tests)

# A GoogleTest program NAME_test. With EVERY_TARGET it runs once for each SIMD target.
function(tolera_test name)
  cmake_parse_arguments(test "EVERY_TARGET" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_test ${test_SOURCES})
  tolera_compile_options(${name}_test)
  tolera_unity(${name}_test)
  # With sanitizers, optimising a test takes longer than running it.
  target_compile_options(${name}_test PRIVATE $<IF:$<BOOL:${TOLERA_SANITIZE}>,-O0,-O1>)
  add_dependencies(cpp_tests ${name}_test)
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${test_LIBRARIES} GTest::gmock GTest::gtest_main)
  if(test_EVERY_TARGET AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    foreach(simd baseline avx2 avx512)
      add_test(NAME ${name}.${simd} COMMAND ${name}_test --gtest_brief=1)
      set_tests_properties(${name}.${simd} PROPERTIES ENVIRONMENT "TOLERA_SIMD=${simd}" LABELS cpp)
    endforeach()
  else()
    add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
    set_tests_properties(${name} PROPERTIES LABELS cpp)
  endif()
endfunction()

# Code that several test programs share.
function(tolera_test_library name)
  add_library(${name} ${ARGN})
  tolera_compile_options(${name})
  tolera_unity(${name})
  target_compile_options(${name} PRIVATE -O1)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PUBLIC GTest::gtest)
endfunction()

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(ops)
add_subdirectory(formats)
add_subdirectory(render)
add_subdirectory(compare)
add_subdirectory(api)
add_subdirectory(cuda)
add_subdirectory(cli)
if(TOLERA_ACL)
  add_subdirectory(acl)
  add_subdirectory(dist)
endif()
if(TOLERA_PYTHON)
  add_subdirectory(python)
endif()
if(TOLERA_SANITIZE)
  add_subdirectory(fuzz)
endif()

# Lane code must compile under flags that allow SVE, such as -mcpu=native on Graviton 3 and 4. The headers that it
# needs are the same for every processor, so the host's will do.
find_program(TOLERA_ARM_COMPILER aarch64-linux-gnu-g++)
if(TOLERA_ARM_COMPILER)
  add_test(NAME arm_sve_flags COMMAND_EXPAND_LISTS
    COMMAND ${TOLERA_ARM_COMPILER} -std=c++20 -fsyntax-only -march=armv8.5-a+sve2
            "-I$<JOIN:$<TARGET_PROPERTY:tolera_core,INCLUDE_DIRECTORIES>,;-I>"
            "-idirafter$<JOIN:$<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>,;-idirafter>"
            ${PROJECT_SOURCE_DIR}/src/cpu/comparison/pair_kernels.cc)
endif()
