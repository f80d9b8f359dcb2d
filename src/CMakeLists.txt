# Each folder uses only those before it.
add_subdirectory(core)
add_subdirectory(ops)
add_subdirectory(plan)
add_subdirectory(cpu)
add_subdirectory(compare)
add_subdirectory(formats)
add_subdirectory(render)
