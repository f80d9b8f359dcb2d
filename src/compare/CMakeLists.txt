tolera_layer(compare
  SOURCES criteria.cc figures.cc scan.cc summary.cc tensor.cc
          names.cc pairing.cc rename_hint.cc schedule.cc sets.cc
  USES cpu)
