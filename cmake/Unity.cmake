# With TOLERA_UNITY, a target's sources are compiled as one. Most of a file's time goes to headers and templates that its
# neighbours use too, so this halves a build from nothing. The private names of a target's files must therefore differ.

# The libraries' headers that most batches need are parsed once. No header of ours is among them, so no edit makes this
# stale. Only g++ is given it: where its flags differ it parses the headers anew, while clang would fail.
if(TOLERA_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  file(CONFIGURE OUTPUT common_headers.cc CONTENT "")
  add_library(tolera_common_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.cc)
  tolera_compile_options(tolera_common_headers)
  target_link_libraries(tolera_common_headers PRIVATE fmt::fmt)
  target_precompile_headers(tolera_common_headers PRIVATE
    <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <complex> <deque> <filesystem> <functional> <map> <memory>
    <mutex> <optional> <span> <string> <unordered_map> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)
endif()

# For the product's targets, which share the flags of tolera_common_headers.
function(tolera_use_common_headers target)
  if(TARGET tolera_common_headers)
    target_precompile_headers(${target} REUSE_FROM tolera_common_headers)
    # A program would get -fPIE, which does not match.
    target_compile_options(${target} PRIVATE -fPIC)
  endif()
endfunction()

# ARGN are the sources to compile alone, such as those that Highway has include themselves for each SIMD target.
function(tolera_unity target)
  set_property(SOURCE ${ARGN} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  set_target_properties(${target} PROPERTIES UNITY_BUILD "${TOLERA_UNITY}" UNITY_BUILD_BATCH_SIZE 0)
  # g++ takes each included source for a header, whose classes must have no members of private types.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
