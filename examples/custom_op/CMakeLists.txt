# Source set_env.sh first, or set CMAKE_PREFIX_PATH to the installed tree.
cmake_minimum_required(VERSION 3.16)
project(custom_op CXX)

find_package(tolera REQUIRED)
add_executable(custom_op main.cc)
target_link_libraries(custom_op PRIVATE tolera::tolera)
