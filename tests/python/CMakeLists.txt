# frameworks/ needs PyTorch, JAX and Dask, and is run by .ci/check-python.
foreach(topic closeness compare exit inputs ops process)
  add_test(NAME python.${topic} COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider
                                        ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  set_tests_properties(python.${topic} PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TOLERA=$<TARGET_FILE:tolera_cli>")
endforeach()
