tolera_layer(verdict
  SOURCES baseline.cc caveats.cc criteria.cc encoding_meter.cc encoding_noise.cc encoding_rule.cc figures.cc judge.cc
          logits.cc noise.cc noise_model.cc noise_scores.cc standing_out.cc
  USES pairing cuda)
