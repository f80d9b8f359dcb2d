tolera_test(formats SOURCES arrays_test.cc folders_test.cc helpers.cc reading_test.cc torch_test.cc
            LIBRARIES tolera_formats)
target_compile_definitions(formats_test PRIVATE TOLERA_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/files")
