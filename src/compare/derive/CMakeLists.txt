tolera_layer(derive
  SOURCES raw_data.cc relaid.cc
  USES views)
