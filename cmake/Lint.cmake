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

# Most of a file's time goes to the standard headers, so files are checked in the batches of Unity.cmake.
function(tolera_tidy_batch target directory number sources)
  # Only under such a name does the analyser enter the files that are included.
  set(file ${PROJECT_BINARY_DIR}/tidy/${target}/UnifiedSource${number}.cc)
  list(TRANSFORM sources REPLACE ".+" "#include \"${directory}/\\0\"  // NOLINT(bugprone-suspicious-include)\n"
       OUTPUT_VARIABLE includes)
  list(JOIN includes "" content)
  file(CONFIGURE OUTPUT ${file} CONTENT "${content}")
  tolera_tidy_command(${target} batch${number} ${file})
endfunction()

function(tolera_tidy_target target directory)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^[^/$].*\\.cc$")
  list(TRANSFORM sources PREPEND ${directory}/ OUTPUT_VARIABLE paths)
  tolera_batch_numbers(numbers ${paths})
  foreach(source number IN ZIP_LISTS sources numbers)
    list(APPEND batch_${number} ${source})
  endforeach()
  foreach(source IN LISTS batch_0)
    tolera_tidy_command(${target} ${source} ${directory}/${source})
  endforeach()
  list(REMOVE_DUPLICATES numbers)
  list(REMOVE_ITEM numbers 0)
  foreach(number IN LISTS numbers)
    tolera_tidy_batch(${target} ${directory} ${number} "${batch_${number}}")
  endforeach()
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
