set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# The kernels are vectorised by hand, so -O3 would only lengthen the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(TOLERA_CCACHE ccache)
if(TOLERA_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With a base directory, several checkouts share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR})
  if(TOLERA_UNITY)
    # Without this, ccache passes over whatever uses a precompiled header.
    list(APPEND CMAKE_CXX_COMPILER_LAUNCHER CCACHE_SLOPPINESS=pch_defines,time_macros)
  endif()
  list(APPEND CMAKE_CXX_COMPILER_LAUNCHER ${TOLERA_CCACHE})
endif()

# Settings for our own targets, which fetched dependencies must not inherit.
function(tolera_compile_options target)
  # An implicit fused multiply-add can flip a comparison that sits on its tolerance.
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off -fno-math-errno -Wall -Wextra -Wno-missing-field-initializers -Wno-psabi>)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# For a target whose plain loops are hot. It leaves results as they are, but for sums that a pragma lets it reorder.
function(tolera_vectorise target)
  target_compile_options(${target} PRIVATE -fopenmp-simd -fno-trapping-math $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
endfunction()
