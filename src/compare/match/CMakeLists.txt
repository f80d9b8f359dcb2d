tolera_layer(match
  SOURCES arrangements.cc fingerprint.cc layout_search.cc matching.cc neighbours.cc order_rule.cc sampling.cc
          slice_order.cc
  USES derive)
tolera_vectorise(tolera_match)
