add_executable(tolera_generate c_interface.cc cpp_api.cc layout.cc main.cc promised_names.cc python_module.cc
               reference.cc spellings.cc)
tolera_compile_options(tolera_generate)
target_compile_options(tolera_generate PRIVATE -O0)
target_link_libraries(tolera_generate PRIVATE tolera_entries)

add_custom_target(generate COMMAND tolera_generate write ${PROJECT_SOURCE_DIR})
add_test(NAME generated_files COMMAND tolera_generate check ${PROJECT_SOURCE_DIR})
