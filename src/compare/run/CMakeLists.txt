tolera_layer(run
  SOURCES comparison.cc departures.cc failure.cc first_jump.cc hints.cc order.cc other_contents.cc other_tensor.cc
          pair_inputs.cc parts.cc replay.cc sets.cc tensor.cc
  USES diagnosis)
