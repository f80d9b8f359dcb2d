tolera_layer(budget
  SOURCES baseline_check.cc encoding_budget.cc fills.cc outlier_rows.cc
          rounding_budgets.cc scale_groups.cc scaled_budget.cc
          shared_noise.cc steps.cc tile.cc tile_loader.cc
  USES views)
tolera_vectorise(tolera_budget)
