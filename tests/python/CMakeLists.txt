# frameworks/ needs PyTorch, JAX and Dask, and is run by .ci/check-python.
foreach(topic calibrated caveats closeness compare criteria default exit golden golden_runs inputs messages noise objects ops pairing patterns process properties quantised_layouts quantised_verdict signals signatures sub_byte weight_patterns)
  add_test(NAME python.${topic} COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider
                                        ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  set_tests_properties(python.${topic} PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TOLERA=$<TARGET_FILE:tolera_cli>")
endforeach()

# The loops behind these have a form for each SIMD target.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  foreach(simd baseline avx2)
    add_test(NAME python.verdicts.${simd}
             COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider -k "not correct_kernels"
                     ${CMAKE_CURRENT_SOURCE_DIR}/test_criteria.py ${CMAKE_CURRENT_SOURCE_DIR}/test_noise.py)
    set_tests_properties(python.verdicts.${simd} PROPERTIES
                         ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TOLERA_SIMD=${simd}")
  endforeach()
endif()
