tolera_layer(plan SOURCES backend.cc infer.cc plan.cc USES ops)
