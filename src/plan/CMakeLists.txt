tolera_layer(plan
  SOURCES backend.cc binder.cc graph.cc infer.cc lower.cc overlap.cc plan.cc steps.cc workspace.cc
  USES ops)
