# The tests that hold on any device. A program that links them defines test::device_under_test().
tolera_test_library(tolera_operator_tests OBJECT closeness_test.cc lowering_test.cc rounding_test.cc samples_test.cc
                    sweeps_test.cc)
target_link_libraries(tolera_operator_tests PUBLIC tolera_sweep)

tolera_test(ops EVERY_TARGET SOURCES cpu_test.cc cpu_steps_test.cc LIBRARIES tolera_operator_tests tolera_runtime)
tolera_test(op_rules SOURCES rules_test.cc signatures_test.cc LIBRARIES tolera_sweep)
