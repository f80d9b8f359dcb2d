add_test(NAME dist COMMAND ${TOLERA_CLI_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_dist.py)
add_test(NAME entries COMMAND ${TOLERA_CLI_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_entries.py)
set_tests_properties(dist entries PROPERTIES ENVIRONMENT "BUILD_FOLDER=${PROJECT_BINARY_DIR}")
add_test(NAME layers COMMAND ${TOLERA_CLI_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_layers.py)
