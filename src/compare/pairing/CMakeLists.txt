tolera_layer(pairing
  SOURCES aligned.cc by_name.cc by_values.cc hints.cc links.cc mapped_links.cc names.cc outcome.cc pairing.cc
          replay_partners.cc
          rules/layout_rules.cc rules/name_rules.cc rules/numbering.cc rules/twins.cc rules/words.cc
  USES match)
