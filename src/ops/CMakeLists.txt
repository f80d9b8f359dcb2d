tolera_layer(ops SOURCES call.cc einsum_equation.cc exact_measures.cc lowering.cc registry.cc shape_rules.cc type_rules.cc
             USES core)
