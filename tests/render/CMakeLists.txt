tolera_test(render SOURCES render_test.cc LIBRARIES tolera_render)
