# The host's side of the back end needs nothing of CUDA's, and is part of every build.
tolera_layer(cuda
  SOURCES
    gpu.cc
    self_check.cc
    comparison/source.cc
    comparison/tally.cc
    operators/backend.cc
  USES plan tally
  LIBRARIES ${CMAKE_DL_LIBS})

if(TOLERA_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT TOLERA_CUDA OR NOT CUDAToolkit_FOUND)
  message(STATUS "libtolera_cuda.so will not be built: it needs TOLERA_CUDA=ON and nvcc 12 or later")
  return()
endif()

# Each nvcc takes only some versions of the host's compiler, and of its library.
file(CONFIGURE OUTPUT probe.cu CONTENT "#include <optional>\n__global__ void probe() {}\n")
execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -ccbin ${CMAKE_CXX_COMPILER} -ptx probe.cu
                WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} RESULT_VARIABLE has_failed ERROR_VARIABLE cause OUTPUT_QUIET)
if(has_failed)
  message(WARNING "tolera is built without CUDA, since nvcc does not work with ${CMAKE_CXX_COMPILER}:\n${cause}")
else()
  add_subdirectory(library)
endif()
