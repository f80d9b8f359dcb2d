tolera_layer(entries
  SOURCES chip.cc entries.cc facts.cc function_rows.cc model_adapters.cc model_rows.cc table.cc tensor_adapters.cc
  USES plan render)
