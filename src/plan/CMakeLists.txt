tolera_layer(plan SOURCES backend.cc infer.cc plan.cc tally.cc USES ops)
