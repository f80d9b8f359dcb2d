tolera_test(core SOURCES dtypes_test.cc layout_test.cc replacement_test.cc LIBRARIES tolera_core)
