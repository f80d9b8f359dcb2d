# Each example is a project of its own, which tests/dist builds against the installed tree. These targets put the C++
# ones under the project's warnings and clang-tidy as well.
foreach(example rmse custom_op)
  add_library(example_${example} OBJECT ${example}/main.cc)
  tolera_compile_options(example_${example})
  target_link_libraries(example_${example} PRIVATE tolera::tolera)
endforeach()
