tolera_test(api_compare SOURCES compare_test.cc LIBRARIES tolera_shared)
