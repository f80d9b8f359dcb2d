tolera_layer(pairing
  SOURCES aligned.cc by_name.cc by_values.cc extras.cc hints.cc layout_hint.cc links.cc names.cc outcome.cc pairing.cc
          regex.cc replay_partners.cc map/layout_text.cc map/map_file.cc map/map_table.cc map/mapped_links.cc
          rules/layout_rules.cc rules/name_rules.cc rules/numbering.cc rules/stacks.cc rules/twins.cc rules/words.cc
  USES match
  LIBRARIES PCRE2::8BIT)
