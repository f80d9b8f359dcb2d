# The targets `format`, `check-format` and `tidy`. Include this file last: it looks at every target before it.
find_program(TOLERA_CLANG_FORMAT clang-format)
find_program(TOLERA_CLANG_TIDY clang-tidy)
if(NOT TOLERA_CLANG_FORMAT OR NOT TOLERA_CLANG_TIDY)
  return()
endif()

# Generated files are laid out by their generator, so that regenerating them needs no formatter.
set(list_sources git ls-files -z --cached --others --exclude-standard *.h *.c *.cc *.cu *.cuh)
set(skip_generated xargs -0 grep -LZ "^// Generated from")
add_custom_target(format COMMAND ${list_sources} | ${skip_generated} | xargs -0 ${TOLERA_CLANG_FORMAT} -i
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
add_custom_target(check-format
                  COMMAND ${list_sources} | ${skip_generated} | xargs -0 ${TOLERA_CLANG_FORMAT} --dry-run --Werror
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)

# The stamp depends on the target's objects, so clang-tidy runs again when the compiler does. The flags are not those of
# the compile database, which names g++'s precompiled header.
function(tolera_tidy_command target name file)
  set(stamp ${PROJECT_BINARY_DIR}/tidy/${target}/${name}.passed)
  cmake_path(GET stamp PARENT_PATH stamp_directory)
  file(MAKE_DIRECTORY ${stamp_directory})
  set(folders "$<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^(/usr/include)?$>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${TOLERA_CLANG_TIDY} --quiet ${file} --config-file=${PROJECT_SOURCE_DIR}/.clang-tidy --
            -std=c++${CMAKE_CXX_STANDARD} -Wall -Wextra -Wno-missing-field-initializers
            "-I$<JOIN:.$<SEMICOLON>${folders},$<SEMICOLON>-I>" "-D$<JOIN:NDEBUG$<SEMICOLON>${definitions},$<SEMICOLON>-D>"
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS $<TARGET_OBJECTS:${target}> ${file} ${PROJECT_SOURCE_DIR}/.clang-tidy
    COMMENT "clang-tidy ${target} ${name}" COMMAND_EXPAND_LISTS VERBATIM)
  set_property(GLOBAL APPEND PROPERTY TOLERA_TIDY_STAMPS ${stamp})
endfunction()

# Most of a file's time goes to the standard headers, so a target's sources are checked as one, as in Unity.cmake.
function(tolera_tidy_target target directory)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^[^/$].*\\.cc$")
  set(includes "")
  foreach(source IN LISTS sources)
    get_source_file_property(alone ${directory}/${source} DIRECTORY ${directory} SKIP_UNITY_BUILD_INCLUSION)
    if(alone)
      tolera_tidy_command(${target} ${source} ${directory}/${source})
    else()
      string(APPEND includes "#include \"${directory}/${source}\"  // NOLINT(bugprone-suspicious-include)\n")
    endif()
  endforeach()
  if(includes)
    # Only under such a name does the analyser enter the files that are included.
    set(file ${PROJECT_BINARY_DIR}/tidy/${target}/UnifiedSource.cc)
    file(CONFIGURE OUTPUT ${file} CONTENT "${includes}")
    tolera_tidy_command(${target} batch ${file})
  endif()
endfunction()

function(tolera_tidy_directory directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    tolera_tidy_target(${target} ${directory})
  endforeach()
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    if(NOT child MATCHES "/_deps/")
      tolera_tidy_directory(${child})
    endif()
  endforeach()
endfunction()

tolera_tidy_directory(${PROJECT_SOURCE_DIR})
get_property(stamps GLOBAL PROPERTY TOLERA_TIDY_STAMPS)
add_custom_target(tidy DEPENDS ${stamps})
