tolera_layer(pairing
  SOURCES aligned.cc by_name.cc codes_hint.cc extras.cc layout_hint.cc links.cc names.cc outcome.cc pairing.cc regex.cc
          rename_hint.cc layouts/arrangements.cc layouts/layout_search.cc layouts/layout_text.cc layouts/order_search.cc
          layouts/relayout.cc map/map_file.cc map/map_table.cc map/mapped_links.cc rules/layout_rules.cc
          rules/name_rules.cc rules/numbering.cc rules/pair_templates.cc rules/places.cc rules/stacks.cc rules/twins.cc
          rules/words.cc values/by_values.cc values/matching.cc values/neighbours.cc values/print.cc values/sampling.cc
  USES match
  LIBRARIES PCRE2::8BIT)
