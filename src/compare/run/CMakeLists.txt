tolera_layer(run
  SOURCES calibrated.cc
          comparison.cc config_settings.cc departures.cc failure.cc first_jump.cc first_pass.cc hints.cc order.cc
          other_contents.cc other_tensor.cc pair_inputs.cc parts.cc replay.cc replay_bias.cc sets.cc setting_graphs.cc
          setting_judge.cc setting_names.cc settings.cc tensor.cc weights.cc
  USES calibration diagnosis)
