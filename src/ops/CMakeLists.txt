tolera_layer(ops SOURCES call.cc exact_measures.cc lowering.cc registry.cc shape_rules.cc type_rules.cc USES core)
