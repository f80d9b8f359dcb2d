# cmake -DROOT=src -DFOLDER=src/compare -DLAYER=compare -DUSES=cpu,core -P CheckIncludes.cmake
# Fails if a file of FOLDER includes one of a folder of ROOT that is not among USES. As acl/entries does, a layer may
# lie inside the folder of another.
cmake_minimum_required(VERSION 3.25)
string(REPLACE "," ";" allowed "${LAYER},${USES}")

set(patterns *.h *.cc *.cu *.cuh)
list(TRANSFORM patterns PREPEND ${FOLDER}/)
file(GLOB_RECURSE files RELATIVE ${ROOT} ${patterns})
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH folder)
  file(READ ${ROOT}/${file} text)
  string(REGEX MATCHALL "(^|\n)[ \t]*#[ \t]*include[ \t]*[\"<][^\">\n]+" directives "${text}")
  foreach(directive IN LISTS directives)
    string(REGEX REPLACE ".*[\"<]" "" header "${directive}")
    # As the compiler does, look beside the file first.
    if(EXISTS ${ROOT}/${folder}/${header} AND NOT IS_DIRECTORY ${ROOT}/${folder}/${header})
      set(header ${folder}/${header})
    endif()
    cmake_path(NORMAL_PATH header)
    if(NOT EXISTS ${ROOT}/${header} OR NOT header MATCHES "^([^/]+)/([^/]+)")
      continue()
    endif()
    if(NOT CMAKE_MATCH_1 IN_LIST allowed AND NOT CMAKE_MATCH_2 IN_LIST allowed)
      string(APPEND faults " ${file} includes ${header}, but ${LAYER} does not use ${CMAKE_MATCH_1}.\n")
    endif()
  endforeach()
endforeach()

if(faults)
  message(FATAL_ERROR "${faults} Move what both need to a lower layer. See USES in ${FOLDER}/CMakeLists.txt.")
endif()
