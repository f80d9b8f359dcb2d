tolera_layer(api SOURCES compare.cc USES compare formats render)
