# libtolera_cuda.so. No other target depends on it: it is loaded at run time.
set(TOLERA_CUDA_CODE "sm_80;sm_90;compute_80" CACHE STRING "The machine code and PTX in libtolera_cuda.so")
list(JOIN TOLERA_CUDA_CODE "," code)

# nvcc is called directly, since enabling CMake's CUDA language for one file would slow every first configure. All the
# machine code is assembled from one PTX, which halves the build.
add_custom_command(OUTPUT kernels.o
  COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O1 -DNDEBUG
          -ccbin ${CMAKE_CXX_COMPILER} -Xcompiler=-fPIC,-fvisibility=hidden
          --expt-relaxed-constexpr --fmad=false --ftz=false --prec-div=true --prec-sqrt=true
          "-gencode=arch=compute_80,code=[${code}]"
          "-I$<JOIN:$<TARGET_PROPERTY:tolera_core,INCLUDE_DIRECTORIES>,;-I>"
          -MD -MF kernels.d -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o kernels.o
  DEPENDS kernels.cu DEPFILE kernels.d COMMENT "Building CUDA object kernels.o" COMMAND_EXPAND_LISTS VERBATIM)

add_library(tolera_cuda_library MODULE driver.cc ${CMAKE_CURRENT_BINARY_DIR}/kernels.o)
tolera_compile_options(tolera_cuda_library)
# With CUDA's runtime linked in, a machine needs only the driver.
target_link_libraries(tolera_cuda_library PRIVATE tolera_core CUDA::cudart_static)
target_link_options(tolera_cuda_library PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(tolera_cuda_library PROPERTIES OUTPUT_NAME tolera_cuda INSTALL_RPATH $ORIGIN)
# Optional, so that a build of chosen targets can still be installed.
install(TARGETS tolera_cuda_library LIBRARY DESTINATION lib64 OPTIONAL)
