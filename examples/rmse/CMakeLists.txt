# Source set_env.sh first, or set CMAKE_PREFIX_PATH to the installed tree.
cmake_minimum_required(VERSION 3.16)
project(rmse CXX)

find_package(tolera REQUIRED)
add_executable(rmse main.cc)
target_link_libraries(rmse PRIVATE tolera::tolera)
