tolera_layer(plan
  SOURCES backend.cc chip.cc infer.cc plan.cc trace.cc
  USES ops
  LIBRARIES nlohmann_json::nlohmann_json)
