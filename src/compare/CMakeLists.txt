tolera_layer(compare
  SOURCES criteria.cc figures.cc scan.cc summary.cc tensor.cc
  USES cpu)
