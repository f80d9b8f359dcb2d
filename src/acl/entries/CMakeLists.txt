tolera_layer(entries SOURCES chip.cc entries.cc facts.cc table.cc USES plan render)
