# With TOLERA_UNITY, a target's sources are compiled in a few batches. Most of a file's time goes to headers and templates
# that its neighbours use too, so this halves a build from nothing.
#
# Files that declare the same name never share a batch: their private names would clash or, worse, overload each other.
# Should one still fail in a unity_*.cxx, rename what clashes, or take the file out: `tolera_layer(... ALONE file.cc)`.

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

# The names that a source declares outside any class or function, which clang-format leaves unindented.
# The aliases in ARGN do not count, since an alias may be repeated word for word.
function(tolera_declared_names text result)
  foreach(alias IN LISTS ARGN)
    string(REPLACE "${alias};" "" text "${text}")
  endforeach()
  string(REGEX REPLACE "\\[\\[[a-z_]+\\]\\] | final" "" text "${text}")
  string(REGEX REPLACE "\n(namespace|template|extern|using enum|using namespace) " "\n " text "${text}")
  string(REGEX REPLACE "[;{=]|\\[| : " "(" text "${text}")
  string(REGEX MATCHALL "\n[A-Za-z][^\n(]*" names "${text}")
  list(FILTER names INCLUDE REGEX " [A-Za-z0-9_]+ ?$")
  list(TRANSFORM names REPLACE ".* ([A-Za-z0-9_]+) ?$" "\\1")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# Sets `result` to a batch number for each source in ARGN, which is 0 for one that must be alone.
function(tolera_batch_numbers result)
  set(numbers)
  foreach(source IN LISTS ARGN)
    file(READ ${source} text)
    # Highway has such a file include itself, once for each SIMD target.
    if(text MATCHES "#define HWY_TARGET_INCLUDE")
      list(APPEND numbers 0)
      continue()
    endif()
    string(REGEX MATCHALL "\nusing [^\n;[]*" aliases "${text}")
    foreach(batch RANGE 1 ${ARGC})
      tolera_declared_names("${text}" names ${aliases_in_${batch}})
      list(JOIN names "|" any_name)
      if(NOT ";${names_in_${batch}};" MATCHES ";(${any_name});" OR NOT names)
        list(APPEND names_in_${batch} ${names})
        list(APPEND aliases_in_${batch} ${aliases})
        list(APPEND numbers ${batch})
        break()
      endif()
    endforeach()
  endforeach()
  set(${result} ${numbers} PARENT_SCOPE)
endfunction()

# ARGN are the sources to compile alone.
function(tolera_unity target)
  if(NOT TOLERA_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # g++ takes each included source for a header, whose classes must have no members of private types.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

  get_target_property(sources ${target} SOURCES)
  list(REMOVE_ITEM sources ${ARGN})
  tolera_batch_numbers(batches ${sources})
  foreach(source batch IN ZIP_LISTS sources batches)
    if(batch)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${batch})
    endif()
  endforeach()
endfunction()
