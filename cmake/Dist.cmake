# libtolera, and the relocatable tree that `cmake --install` stages around it.
include(CMakePackageConfigHelpers)
set(dist_files ${CMAKE_CURRENT_LIST_DIR}/dist)

# The layers that define something public go in whole; the linker takes from the others what these need.
set(public_layers tolera_core tolera_render tolera_api)
if(TOLERA_ACL)
  list(APPEND public_layers tolera_acl)
endif()
list(TRANSFORM public_layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE public_objects)

add_library(tolera_shared SHARED ${public_objects})
add_library(tolera::tolera ALIAS tolera_shared)
target_link_libraries(tolera_shared PRIVATE ${public_layers})
target_include_directories(tolera_shared PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(tolera_shared INTERFACE cxx_std_20)
# It is never unloaded, because the threads of its streams may outlive a dlclose.
target_link_options(tolera_shared PRIVATE LINKER:--version-script=${dist_files}/exports.map LINKER:-z,nodelete)
set_target_properties(tolera_shared PROPERTIES
  OUTPUT_NAME tolera EXPORT_NAME tolera VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${dist_files}/exports.map INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)

set(CMAKE_INSTALL_MESSAGE NEVER)
install(TARGETS tolera_shared EXPORT tolera LIBRARY DESTINATION lib64)
if(TARGET tbb)  # fetched, and so on no system path
  install(TARGETS tbb LIBRARY DESTINATION lib64)
endif()
install(DIRECTORY include/tolera DESTINATION include)
install(FILES LICENSE ${dist_files}/set_env.sh DESTINATION .)

# Not lib64/cmake: on Debian and Ubuntu find_package does not look there.
write_basic_package_version_file(tolera-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT tolera NAMESPACE tolera:: FILE tolera-config.cmake DESTINATION share/cmake/tolera)
install(FILES ${PROJECT_BINARY_DIR}/tolera-config-version.cmake DESTINATION share/cmake/tolera)
configure_file(${dist_files}/tolera.pc.in tolera.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tolera.pc DESTINATION lib64/pkgconfig)

function(tolera_install_link path target)
  install(CODE "
    set(link \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${path}\")
    get_filename_component(folder \"\${link}\" DIRECTORY)
    file(MAKE_DIRECTORY \"\${folder}\")
    file(CREATE_LINK ${target} \"\${link}\" SYMBOLIC)")
endfunction()

if(TOLERA_ACL)
  install(DIRECTORY include/acl include/aclnn include/aclnnop DESTINATION include)
  install(DIRECTORY include/aclnnop/ DESTINATION include/aclnnop/level2)
  # Every name that clients link or load leads to the one runtime.
  foreach(name ascendcl acl_rt nnopbase opapi opapi_math acl_op_compiler runtime ascend_hal)
    tolera_install_link(lib64/lib${name}.so libtolera.so.${PROJECT_VERSION_MAJOR})
  endforeach()
  tolera_install_link(runtime/include ../include)
  tolera_install_link(runtime/lib64/stub ../../lib64)
endif()
