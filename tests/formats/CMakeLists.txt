tolera_test(formats SOURCES arrays_test.cc folders_test.cc helpers.cc onnx_test.cc reading_test.cc
            torch_test.cc views_test.cc
            LIBRARIES tolera_formats)
target_compile_definitions(formats_test PRIVATE TOLERA_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/files")
tolera_test(changes SOURCES changes_test.cc helpers.cc LIBRARIES tolera_api tolera_formats)
target_compile_definitions(changes_test PRIVATE TOLERA_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/files")

# Reads 8 GiB of zeros, so it runs only when asked for: ctest --preset develop -C Large -R formats.large
add_test(NAME formats.large CONFIGURATIONS Large
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/large_files.py $<TARGET_FILE:tolera_cli>)
