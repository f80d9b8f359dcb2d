tolera_layer(plan
  SOURCES backend.cc infer.cc plan.cc workspace.cc ../acl/entries/chip.cc ../runtime/trace.cc
  USES ops
  LIBRARIES nlohmann_json::nlohmann_json)
