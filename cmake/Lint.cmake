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

# One stamp per source. It depends on the object file, so clang-tidy runs again just when the compiler does.
function(tolera_tidy_directory directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "^[^/$].*\\.cc$")
    foreach(source IN LISTS sources)
      set(stamp ${PROJECT_BINARY_DIR}/tidy/${target}/${source}.passed)
      cmake_path(GET stamp PARENT_PATH stamp_directory)
      file(MAKE_DIRECTORY ${stamp_directory})
      add_custom_command(OUTPUT ${stamp}
        COMMAND ${TOLERA_CLANG_TIDY} --quiet -p ${PROJECT_BINARY_DIR} ${directory}/${source}
        COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
        DEPENDS $<FILTER:$<TARGET_OBJECTS:${target}>,INCLUDE,\\.dir/${source}\\.o$> ${PROJECT_SOURCE_DIR}/.clang-tidy
        COMMENT "clang-tidy ${source}" VERBATIM)
      set_property(GLOBAL APPEND PROPERTY TOLERA_TIDY_STAMPS ${stamp})
    endforeach()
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
