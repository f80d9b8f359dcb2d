tolera_test(api_compare SOURCES compare_test.cc verdict_test.cc LIBRARIES tolera_shared)
tolera_test(api_operators SOURCES operators_test.cc signatures_test.cc LIBRARIES tolera::tolera)
