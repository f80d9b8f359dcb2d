# libtolera_cuda.so. No other target depends on it: it is loaded at run time.
# Machine code also serves the later GPUs of its major version: sm_80 runs on sm_86 and sm_89.
set(default_code sm_75 sm_80 sm_90)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND default_code sm_100 sm_120)
endif()
# What pip compiles runs on this machine, so it gets machine code only for the GPUs that are here.
if(SKBUILD AND NOT TOLERA_FOR_ANY_MACHINE)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE present ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\." majors "${present}")
  list(JOIN majors "|" majors)
  list(FILTER default_code INCLUDE REGEX "^sm_(${majors})$")
endif()
list(APPEND default_code compute_75)
set(TOLERA_CUDA_CODE "${default_code}" CACHE STRING "The machine code and PTX in libtolera_cuda.so")
list(JOIN TOLERA_CUDA_CODE "," code)
string(REGEX MATCHALL "[0-9]+" capabilities "${code}")
list(SORT capabilities COMPARE NATURAL)
list(GET capabilities 0 oldest)

# nvcc is called directly, since enabling CMake's CUDA language for one file would slow every first configure. All the
# machine code is assembled from one PTX, since a PTX for each GPU would more than double the time.
add_custom_command(OUTPUT kernels.o
  COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O1 -DNDEBUG
          -ccbin ${CMAKE_CXX_COMPILER} -Xcompiler=-fPIC,-fvisibility=hidden
          --expt-relaxed-constexpr --fmad=false --ftz=false --prec-div=true --prec-sqrt=true
          "-gencode=arch=compute_${oldest},code=[${code}]" --threads=0 -Xfatbin=-compress-all
          "-I$<JOIN:$<TARGET_PROPERTY:tolera_core,INCLUDE_DIRECTORIES>,;-I>"
          -MD -MF kernels.d -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o kernels.o
  DEPENDS kernels.cu DEPFILE kernels.d COMMENT "Building CUDA object kernels.o" COMMAND_EXPAND_LISTS VERBATIM)
# The longest job of the build. As a target of its own it waits for no other, and so starts first.
add_custom_target(tolera_cuda_kernels DEPENDS kernels.o)

add_library(tolera_cuda_library MODULE driver.cc ${CMAKE_CURRENT_BINARY_DIR}/kernels.o)
add_dependencies(tolera_cuda_library tolera_cuda_kernels)
tolera_compile_options(tolera_cuda_library)
target_compile_definitions(tolera_cuda_library PRIVATE TOLERA_OLDEST_CAPABILITY=${oldest})
# With CUDA's runtime linked in, a machine needs only the driver.
target_link_libraries(tolera_cuda_library PRIVATE tolera_core CUDA::cudart_static ${CMAKE_DL_LIBS})
target_link_options(tolera_cuda_library PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(tolera_cuda_library PROPERTIES OUTPUT_NAME tolera_cuda INSTALL_RPATH $ORIGIN)
# Optional, so that a build of chosen targets can still be installed.
install(TARGETS tolera_cuda_library LIBRARY DESTINATION lib64 OPTIONAL)
