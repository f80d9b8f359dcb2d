tolera_layer(diagnosis
  SOURCES beyond_noise.cc box_search.cc claims.cc diagnose.cc evidence.cc failure.cc levels.cc map_builder.cc
          matrix_sample.cc mismatch_summary.cc move_trial.cc place.cc resolution.cc slice_search.cc slice_sums.cc
          slice_wording.cc spectrum.cc spread.cc value_fit.cc
          kinds/biased.cc kinds/boxes.cc kinds/by_slice.cc kinds/codes_reordered.cc kinds/constant.cc
          kinds/factor_or_offset.cc kinds/low_rank.cc
          kinds/other_shape.cc kinds/overflow.cc kinds/periodic.cc kinds/permuted.cc kinds/reinterpreted.cc
          kinds/reordered.cc kinds/repacked.cc kinds/reversed.cc kinds/rotated.cc kinds/rounded.cc kinds/shifted.cc
  USES verdict)
tolera_vectorise(tolera_diagnosis)
