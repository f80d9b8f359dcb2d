tolera_layer(views
  SOURCES copying_readers.cc mask.cc rows.cc sample.cc scan.cc
  USES cpu)
