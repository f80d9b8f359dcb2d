tolera_layer(compare
  SOURCES criteria.cc figures.cc scan.cc summary.cc tensor.cc
          names.cc pairing.cc rename_hint.cc schedule.cc sets.cc
          diagnosis/arrangement_patterns.cc diagnosis/diagnose.cc diagnosis/map_builder.cc diagnosis/mismatch_patterns.cc
          diagnosis/second_look.cc diagnosis/spread.cc diagnosis/suspect.cc diagnosis/value_patterns.cc
  USES cpu cuda)
