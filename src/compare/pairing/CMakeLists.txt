tolera_layer(pairing
  SOURCES aligned.cc by_name.cc by_values.cc hints.cc leftovers.cc links.cc mapped_links.cc model.cc names.cc outcome.cc
          pairing.cc replay_partners.cc roles.cc rope_factors.cc
          joins/candidates.cc joins/choice.cc joins/join_text.cc joins/rows.cc
          rules/conventions.cc rules/layout_rules.cc rules/meanings.cc rules/name_rules.cc rules/numbering.cc
          rules/part_rules.cc rules/twins.cc rules/words.cc
  USES match)
