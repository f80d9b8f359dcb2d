tolera_layer(plan
  SOURCES backend.cc chip.cc infer.cc plan.cc tally.cc trace.cc
  USES ops
  LIBRARIES nlohmann_json::nlohmann_json)
