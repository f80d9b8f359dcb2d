# Each folder uses only those before it.
add_subdirectory(views)
add_subdirectory(derive)
add_subdirectory(match)
add_subdirectory(pairing)
add_subdirectory(budget)
add_subdirectory(verdict)
add_subdirectory(diagnosis)
add_subdirectory(run)
