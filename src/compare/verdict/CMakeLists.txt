tolera_layer(verdict
  SOURCES caveats.cc criteria.cc figures.cc judge.cc logits.cc passes.cc quick_pass.cc small_values.cc
          tile_scorer.cc usual_tolerance.cc
  USES budget pairing cuda)
tolera_vectorise(tolera_verdict)
