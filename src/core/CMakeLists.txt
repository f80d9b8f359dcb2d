tolera_layer(core
  SOURCES advice.cc boxes.cc characters.cc dtypes.cc encoding.cc environment.cc interruption.cc layer_names.cc layout.cc
          log.cc number.cc output_file.cc relayout.cc relayout_parser.cc replacement.cc scratch.cc signal_delay.cc
          tensor_source.cc text.cc tiling.cc
  LIBRARIES spdlog::spdlog)
target_link_libraries(tolera_core PUBLIC fmt::fmt)
target_compile_definitions(tolera_core PUBLIC TOLERA_VERSION="${PROJECT_VERSION}")
