add_executable(operators_bench aclnn_calls.cc inputs.cc limit.cc operators.cc)
tolera_compile_options(operators_bench)
target_link_libraries(operators_bench PRIVATE tolera_acl tolera_api benchmark::benchmark)

add_executable(calls_bench calls.cc)
tolera_compile_options(calls_bench)
target_link_libraries(calls_bench PRIVATE tolera::tolera Threads::Threads)

add_executable(cuda_bench cuda.cc)
tolera_compile_options(cuda_bench)
target_link_libraries(cuda_bench PRIVATE tolera_run)
