tolera_layer(api
  SOURCES compare.cc extend.cc open_side.cc ops.gen.cc plan.cc run.cc show.cc summary.cc
  USES cpu entries formats render run runtime)
