function(tolera_has_test_modules result python)
  execute_process(COMMAND ${python} -c "import jsonschema, numpy, pytest" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
# Without such a Python the test is still listed, and fails.
find_program(TOLERA_CLI_PYTHON python3 VALIDATOR tolera_has_test_modules DOC "Has jsonschema, numpy and pytest")

foreach(topic compatibility converted diff files gguf maps output page patterns recordings settings verdict zip)
  add_test(NAME cli.${topic} COMMAND ${TOLERA_CLI_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
                                     ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  set_tests_properties(cli.${topic} PROPERTIES ENVIRONMENT "TOLERA=$<TARGET_FILE:tolera_cli>" LABELS cpp)
endforeach()
add_dependencies(cpp_tests tolera_cli)
set_tests_properties(cli.page PROPERTIES SKIP_REGULAR_EXPRESSION "1 passed, 1 skipped")
