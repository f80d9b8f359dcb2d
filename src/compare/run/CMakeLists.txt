tolera_layer(run
  SOURCES comparison.cc criterion_hint.cc departures.cc failure.cc first_jump.cc order.cc other_contents.cc other_tensor.cc parts.cc
          replay.cc sets.cc pair_inputs.cc summary.cc tensor.cc
  USES diagnosis)
