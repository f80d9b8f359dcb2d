tolera_layer(ops SOURCES call.cc registry.cc shape_rules.cc type_rules.cc USES core)
