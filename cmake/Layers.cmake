# A folder under src/ as the static library tolera_NAME. USES lists the layers below it; LIBRARIES stay private to it.
function(tolera_layer name)
  cmake_parse_arguments(layer "" "" "SOURCES;USES;LIBRARIES" ${ARGN})
  list(TRANSFORM layer_USES PREPEND tolera_)
  add_library(tolera_${name} STATIC ${layer_SOURCES})
  tolera_compile_options(tolera_${name})
  target_include_directories(tolera_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(tolera_${name} PUBLIC ${layer_USES} PRIVATE ${layer_LIBRARIES})
  # With sanitizers, optimising pays only here. It would make the kernels ten times as slow to compile.
  if(TOLERA_SANITIZE AND name MATCHES "^(core|formats)$")
    target_compile_options(tolera_${name} PRIVATE -O1)
  endif()

  # A static library never notices a missing symbol. Linking each layer alone makes a wrong dependency fail.
  if(TOLERA_DEVELOP AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    add_library(tolera_${name}_links_alone MODULE $<TARGET_OBJECTS:tolera_${name}>)
    target_link_libraries(tolera_${name}_links_alone PRIVATE tolera_${name})
    target_link_options(tolera_${name}_links_alone PRIVATE -Wl,--no-undefined)
  endif()
endfunction()
