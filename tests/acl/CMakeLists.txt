tolera_test(acl SOURCES by_name_test.cc phases_test.cc runtime_test.cc signatures_test.cc LIBRARIES tolera::tolera)
# On the layers alone, so that the ThreadSanitizer build stays small.
tolera_test(acl_concurrency SOURCES concurrency_test.cc LIBRARIES tolera_acl)
tolera_test(acl_fork SOURCES fork_test.cc LIBRARIES tolera_acl)
