# In a development build, `target` fails if its folder includes a header of a layer that the layers in ARGN do not reach.
function(tolera_check_includes target folder)
  set(reached ${ARGN})
  foreach(layer IN LISTS ARGN)
    if(NOT TARGET tolera_${layer})
      message(FATAL_ERROR "${folder} may use only layers that come before it in src/CMakeLists.txt, not ${layer}.")
    endif()
    get_property(below TARGET tolera_${layer} PROPERTY TOLERA_REACHES)
    list(APPEND reached ${below})
  endforeach()
  list(REMOVE_DUPLICATES reached)
  set_property(TARGET ${target} PROPERTY TOLERA_REACHES ${reached})
  if(NOT TOLERA_DEVELOP)
    return()
  endif()

  list(JOIN reached "," uses)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludes.cmake)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.h *.cc *.cu *.cuh)
  add_custom_command(OUTPUT includes.passed
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}
            -DLAYER=${folder} -DUSES=${uses} -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch includes.passed
    DEPENDS ${files} ${script} COMMENT "Checking the includes of ${folder}" VERBATIM)
  # A target of its own, since a layer's custom commands would wait for the layers below it to be built.
  add_custom_target(${target}_includes DEPENDS includes.passed)
  add_dependencies(${target} ${target}_includes)
endfunction()

# A folder under src/ as the static library tolera_NAME. USES lists the layers below it; LIBRARIES stay private to it.
# ALONE lists further sources, which stay out of the unity build.
function(tolera_layer name)
  cmake_parse_arguments(layer "" "" "SOURCES;USES;LIBRARIES;ALONE" ${ARGN})
  add_library(tolera_${name} STATIC ${layer_SOURCES} ${layer_ALONE})
  tolera_check_includes(tolera_${name} ${name} ${layer_USES})
  list(TRANSFORM layer_USES PREPEND tolera_)
  tolera_compile_options(tolera_${name})
  tolera_use_common_headers(tolera_${name})
  tolera_unity(tolera_${name} ${layer_ALONE})
  target_include_directories(tolera_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(tolera_${name} PUBLIC ${layer_USES} PRIVATE ${layer_LIBRARIES})
  # With sanitizers, optimising pays only here. It would make the kernels ten times as slow to compile.
  if(TOLERA_SANITIZE AND name MATCHES "^(core|formats|derive)$")
    target_compile_options(tolera_${name} PRIVATE -O1)
  endif()

  # A static library never notices a missing symbol. Linking each layer alone makes a wrong dependency fail.
  if(TOLERA_DEVELOP AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    add_library(tolera_${name}_links_alone MODULE $<TARGET_OBJECTS:tolera_${name}>)
    target_link_libraries(tolera_${name}_links_alone PRIVATE tolera_${name})
    target_link_options(tolera_${name}_links_alone PRIVATE -Wl,--no-undefined)
  endif()
endfunction()
