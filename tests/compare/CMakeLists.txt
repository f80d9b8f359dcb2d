tolera_test(sets SOURCES sets_test.cc LIBRARIES tolera_compare)
