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
if(TOLERA_CUDA AND CUDAToolkit_FOUND)
  add_subdirectory(library)
else()
  message(STATUS "libtolera_cuda.so will not be built: it needs TOLERA_CUDA=ON and nvcc 12 or later")
endif()
