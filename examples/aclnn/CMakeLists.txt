# Finds the toolkit as programs for Ascend do, so nothing here mentions tolera. Source set_env.sh first.
cmake_minimum_required(VERSION 3.16)
project(aclnn_example C)

set(toolkit $ENV{ASCEND_TOOLKIT_HOME})
add_executable(aclnn_example main.c)
target_include_directories(aclnn_example PRIVATE ${toolkit}/include)
target_link_directories(aclnn_example PRIVATE ${toolkit}/lib64)
target_link_libraries(aclnn_example PRIVATE ascendcl nnopbase opapi)
