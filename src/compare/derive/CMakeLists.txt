tolera_layer(derive
  SOURCES raw_data.cc relayout.cc
  USES views)
