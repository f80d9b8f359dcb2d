tolera_layer(tally SOURCES tally.cc wire.cc USES core)
