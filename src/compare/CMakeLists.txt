tolera_layer(compare
  SOURCES
    parts.cc
    scan.cc
    schedule.cc
    sets.cc
    summary.cc
    tensor.cc
    diagnosis/arrangement_patterns.cc
    diagnosis/diagnose.cc
    diagnosis/map_builder.cc
    diagnosis/mismatch_patterns.cc
    diagnosis/second_look.cc
    diagnosis/spread.cc
    diagnosis/suspect.cc
    diagnosis/value_patterns.cc
    pairing/names.cc
    pairing/pairing.cc
    pairing/regex.cc
    pairing/rename_hint.cc
    verdict/criteria.cc
    verdict/figures.cc
    verdict/other_contents.cc
  USES cpu cuda
  LIBRARIES PCRE2::8BIT)
