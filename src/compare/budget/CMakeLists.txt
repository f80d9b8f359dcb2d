tolera_layer(budget
  SOURCES baseline_check.cc encoding_budget.cc fills.cc rounding_budgets.cc shared_noise.cc tile.cc tile_loader.cc
  USES views)
tolera_vectorise(tolera_budget)
