tolera_layer(match
  SOURCES order_rule.cc
  USES views)
