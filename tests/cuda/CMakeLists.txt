# It has the real library's name, in a folder of its own. A misaligned access traps, as it would on a GPU.
add_library(tolera_cuda_simulated MODULE simulated_driver.cc simulated_grid.cc)
tolera_compile_options(tolera_cuda_simulated)
target_compile_options(tolera_cuda_simulated PRIVATE
                       -O1 -fno-strict-aliasing -fsanitize=alignment -fsanitize-undefined-trap-on-error)
target_include_directories(tolera_cuda_simulated PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tolera_cuda_simulated PRIVATE tolera_core)
set_target_properties(tolera_cuda_simulated PROPERTIES OUTPUT_NAME tolera_cuda LIBRARY_OUTPUT_DIRECTORY simulated)

tolera_test_library(tolera_cuda_test_main OBJECT main.cc)
target_link_libraries(tolera_cuda_test_main PUBLIC tolera_cuda)

# A program NAME_test that runs as NAME.simulated, and as NAME.device, which is skipped without a GPU.
function(tolera_cuda_test name)
  cmake_parse_arguments(test "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_test ${test_SOURCES})
  tolera_compile_options(${name}_test)
  target_compile_options(${name}_test PRIVATE -O1)
  target_link_libraries(${name}_test PRIVATE tolera_cuda_test_main ${test_LIBRARIES})
  add_test(NAME ${name}.simulated COMMAND ${name}_test --gtest_brief=1)
  add_test(NAME ${name}.device COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(${name}.simulated PROPERTIES
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:tolera_cuda_simulated>)
  set_tests_properties(${name}.device PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${PROJECT_BINARY_DIR}/src/cuda/library)
endfunction()

tolera_test(block_total SOURCES block_total_test.cc LIBRARIES tolera_core Threads::Threads)
target_compile_options(block_total_test PRIVATE -Wno-unknown-pragmas)
tolera_cuda_test(cuda SOURCES device.cc kernels_test.cc tally_test.cc LIBRARIES tolera_operator_tests tolera_run)
if(TOLERA_ACL)
  tolera_cuda_test(cuda_acl SOURCES acl_test.cc LIBRARIES tolera_acl)
  tolera_cuda_test(cuda_contexts SOURCES contexts_test.cc LIBRARIES tolera_acl)
endif()

if(TARGET tolera_cuda_library AND TOLERA_ACL)
  add_custom_target(gpu-bundle
    COMMAND ${PROJECT_SOURCE_DIR}/tools/gpu-bundle/stage ${PROJECT_SOURCE_DIR}/build/gpu-bundle
            $<TARGET_FILE:tolera_cuda_library> $<TARGET_FILE:cuda_test> $<TARGET_FILE:cuda_acl_test>
            $<TARGET_FILE:cuda_bench>
    DEPENDS tolera_cuda_library cuda_test cuda_acl_test cuda_bench VERBATIM)
else()
  add_custom_target(gpu-bundle COMMAND echo "The GPU bundle needs nvcc 12 or later, TOLERA_CUDA and TOLERA_ACL." COMMAND false)
endif()

if(TOLERA_PYTHON)
  set(pytest ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider)
  add_test(NAME cuda_python.simulated COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_python.py
                                              ${CMAKE_CURRENT_SOURCE_DIR}/test_first_contact.py)
  set_tests_properties(cuda_python.simulated PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:tolera_cuda_simulated>)
endif()
if(TOLERA_PYTHON AND TARGET tolera_cuda_library)
  list(JOIN TOLERA_CUDA_CODE "," code)
  add_test(NAME cuda_library COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_library.py)
  set_tests_properties(cuda_library PROPERTIES
    ENVIRONMENT "CUDA_LIBRARY=$<TARGET_FILE:tolera_cuda_library>;CUDA_CODE=${code};TOLERA=$<TARGET_FILE:tolera_cli>")
endif()
