tolera_layer(api SOURCES compare.cc extend.cc ops.gen.cc plan.cc run.cc workspace.cc USES compare cpu formats render)
