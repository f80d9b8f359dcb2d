# The tests that hold on any device. A program that links them defines test::device_under_test().
tolera_test_library(tolera_operator_tests OBJECT
  accuracy_test.cc closeness_test.cc functions_test.cc layouts_test.cc linear_algebra_test.cc lowering_test.cc
  products_test.cc random_test.cc rounding_test.cc rows_test.cc samples_test.cc sweeps_test.cc windows_test.cc)
target_link_libraries(tolera_operator_tests PUBLIC tolera_sweep)

tolera_test(ops EVERY_TARGET SOURCES cpu_test.cc cpu_steps_test.cc LIBRARIES tolera_operator_tests tolera_runtime)
tolera_test(op_rules SOURCES rules_test.cc signatures_test.cc LIBRARIES tolera_sweep)
# g++ 12 takes the unused alternatives of a variant for uninitialised.
target_compile_options(tolera_operator_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
