file(READ report.html report_html)
configure_file(report_html.h.in report_html.h @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report.html)

tolera_layer(render
  SOURCES character_map.cc explanation.cc html.cc json.cc operators.cc overview.cc pair_rules.cc
          remarks.cc shared_patterns.cc tables.cc templates.cc
          terminal.cc text.cc wording.cc
  USES ops
  LIBRARIES nlohmann_json::nlohmann_json)
target_include_directories(tolera_render PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
