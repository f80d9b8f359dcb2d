tolera_test(sets SOURCES rename_test.cc sets_test.cc LIBRARIES tolera_run)
tolera_test(parts SOURCES parts_test.cc LIBRARIES tolera_run)
tolera_test(report EVERY_TARGET SOURCES criteria_test.cc figures_test.cc patterns_test.cc report_reference.cc
            overflow_test.cc shortcuts_test.cc
            LIBRARIES tolera_reference tolera_api)
tolera_test(diagnosis SOURCES false_leads_test.cc noise_test.cc report_reference.cc
            LIBRARIES tolera_reference tolera_run)
