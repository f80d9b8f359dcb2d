tolera_layer(verdict
  SOURCES caveats.cc criteria.cc figures.cc judge.cc logits.cc passes.cc tile_scorer.cc
  USES budget pairing cuda)
tolera_vectorise(tolera_verdict)
