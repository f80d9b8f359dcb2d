find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(tolera_python NOMINSIZE NB_SUPPRESS_WARNINGS
  bindings/closeness.cc bindings/comparisons.cc bindings/gpu.cc bindings/module.cc bindings/operators.cc
  bindings/interpreter_exit.cc bindings/options.cc bindings/parts.cc bindings/raw_bytes.cc bindings/tensors.cc
  bindings/file.cc bindings/replacement.cc bindings/replay.cc bindings/values.cc)
tolera_compile_options(tolera_python)
tolera_use_common_headers(tolera_python)
tolera_unity(tolera_python)
target_link_libraries(tolera_python PRIVATE tolera_api Python::NumPy)
# The layers' public symbols must not meet those of a libtolera in the same process.
target_link_options(tolera_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(tolera_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY tolera
                      INSTALL_RPATH $ORIGIN/lib64 INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
  install(TARGETS tolera_python LIBRARY DESTINATION tolera COMPONENT python)
  install(TARGETS tolera_cli RUNTIME DESTINATION tolera/bin COMPONENT python)
  install(FILES _tolera_command.py _tolera_pytest.py DESTINATION . COMPONENT python)
  if(TARGET tolera_cuda_library)
    add_dependencies(tolera_python tolera_cuda_library)
    install(TARGETS tolera_cuda_library LIBRARY DESTINATION tolera/lib64 COMPONENT python)
  endif()
  if(TARGET tbb)  # fetched, and so on no system path
    install(TARGETS tbb LIBRARY DESTINATION tolera/lib64 COMPONENT python)
  endif()
else()
  # With these links, this folder of the build tree serves as PYTHONPATH.
  file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS _tolera_pytest.py tolera/*.py tolera/*/*.py)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC)
  endforeach()
endif()
