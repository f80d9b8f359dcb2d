tolera_layer(diagnosis
  SOURCES beyond_noise.cc box_search.cc claims.cc diagnose.cc evidence.cc failure.cc map_builder.cc
          mismatch_summary.cc move_trial.cc place.cc resolution.cc slice_sums.cc spread.cc value_fit.cc
          kinds/biased.cc kinds/boxes.cc kinds/constant.cc kinds/factor_or_offset.cc kinds/other_shape.cc
          kinds/overflow.cc kinds/periodic.cc kinds/permuted.cc kinds/reinterpreted.cc kinds/reordered.cc
          kinds/reversed.cc kinds/rotated.cc kinds/rounded.cc kinds/shifted.cc kinds/slice_scaled.cc
  USES verdict)
