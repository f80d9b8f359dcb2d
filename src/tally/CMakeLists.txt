tolera_layer(tally SOURCES tally.cc USES core)
