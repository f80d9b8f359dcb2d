tolera_layer(api
  SOURCES compare.cc extend.cc open_side.cc ops.gen.cc plan.cc run.cc show.cc
  USES compare cpu entries formats render runtime)
