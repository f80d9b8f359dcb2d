# The Python package holds no C++ library, and so needs none of these.
if(NOT SKBUILD)
  set(for_cpp_programs extend.cc ops.gen.cc plan.cc)
endif()
tolera_layer(api
  SOURCES compare.cc open_side.cc run.cc show.cc summary.cc ${for_cpp_programs}
  USES cpu formats render run runtime)
