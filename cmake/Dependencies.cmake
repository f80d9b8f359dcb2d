include(FetchContent)

# Takes the installed package, or else fetches a pinned release. OPTIONS configure a fetched one. A SUBDIR with no
# CMakeLists.txt leaves its own build out.
macro(tolera_dependency name)
  cmake_parse_arguments(dependency "" "VERSION;GITHUB;TAG;SUBDIR" "OPTIONS" ${ARGN})
  foreach(dependency_option IN LISTS dependency_OPTIONS)
    string(REPLACE "=" ";" dependency_option ${dependency_option})
    set(${dependency_option} CACHE BOOL "")
  endforeach()
  FetchContent_Declare(${name}
    URL https://github.com/${dependency_GITHUB}/archive/${dependency_TAG}.tar.gz TLS_VERIFY ON INACTIVITY_TIMEOUT 30
    SOURCE_SUBDIR ./${dependency_SUBDIR} SYSTEM EXCLUDE_FROM_ALL
    FIND_PACKAGE_ARGS ${dependency_VERSION} CONFIG QUIET)
  FetchContent_MakeAvailable(${name})
endmacro()

find_package(Threads REQUIRED)

tolera_dependency(fmt VERSION 9 GITHUB fmtlib/fmt TAG 10.2.1 OPTIONS FMT_INSTALL=OFF)
tolera_dependency(spdlog VERSION 1.10 GITHUB gabime/spdlog TAG v1.14.1
                  OPTIONS SPDLOG_FMT_EXTERNAL=ON)
tolera_dependency(hwy VERSION 1.0.3 GITHUB google/highway TAG 1.2.0
                  OPTIONS HWY_ENABLE_CONTRIB=OFF HWY_ENABLE_EXAMPLES=OFF HWY_ENABLE_INSTALL=OFF HWY_ENABLE_TESTS=OFF)
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()
tolera_dependency(TBB VERSION 2021.8 GITHUB uxlfoundation/oneTBB TAG v2021.13.0
                  OPTIONS TBB_TEST=OFF TBB_STRICT=OFF TBBMALLOC_BUILD=OFF)
tolera_dependency(nlohmann_json VERSION 3.11 GITHUB nlohmann/json TAG v3.11.3)
tolera_dependency(CLI11 VERSION 2.1 GITHUB CLIUtils/CLI11 TAG v2.4.2)

find_package(ZLIB)
if(NOT ZLIB_FOUND)
  message(FATAL_ERROR "zlib is not installed. Install it: on Debian and Ubuntu the package is zlib1g-dev.")
endif()

# Debian has no CMake package for PCRE2.
find_path(TOLERA_PCRE2_INCLUDE_DIR pcre2.h)
find_library(TOLERA_PCRE2_LIBRARY pcre2-8)
if(TOLERA_PCRE2_INCLUDE_DIR AND TOLERA_PCRE2_LIBRARY AND NOT TARGET PCRE2::8BIT)
  add_library(PCRE2::8BIT UNKNOWN IMPORTED)
  set_target_properties(PCRE2::8BIT PROPERTIES IMPORTED_LOCATION ${TOLERA_PCRE2_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${TOLERA_PCRE2_INCLUDE_DIR})
elseif(NOT TARGET PCRE2::8BIT)
  tolera_dependency(PCRE2 GITHUB PCRE2Project/pcre2 TAG pcre2-10.44
                    OPTIONS PCRE2_BUILD_PCRE2GREP=OFF PCRE2_BUILD_TESTS=OFF PCRE2_STATIC_PIC=ON)
  if(NOT TARGET PCRE2::8BIT)
    add_library(PCRE2::8BIT ALIAS pcre2-8-static)
  endif()
endif()

# Debian has no CMake package for SLEEF. Only its library is needed: cpu/vector_math-inl.h declares what it uses.
find_library(TOLERA_SLEEF_LIBRARY sleef)
if(TOLERA_SLEEF_LIBRARY AND NOT TARGET sleef::sleef)
  add_library(sleef::sleef UNKNOWN IMPORTED)
  set_target_properties(sleef::sleef PROPERTIES IMPORTED_LOCATION ${TOLERA_SLEEF_LIBRARY})
elseif(NOT TARGET sleef::sleef)
  tolera_dependency(sleef GITHUB shibatch/sleef TAG 3.6.1 OPTIONS SLEEF_BUILD_TESTS=OFF)
  if(NOT TARGET sleef::sleef)
    add_library(sleef::sleef ALIAS sleef)
  endif()
endif()

# Eigen is headers alone.
tolera_dependency(Eigen3 GITHUB eigen-mirror/eigen TAG 3.4.0 SUBDIR Eigen)
if(NOT TARGET Eigen3::Eigen)
  add_library(Eigen3::Eigen INTERFACE IMPORTED)
  set_target_properties(Eigen3::Eigen PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ${eigen3_SOURCE_DIR})
endif()

# protozero is headers alone, and has no CMake package.
find_path(TOLERA_PROTOZERO_INCLUDE_DIR protozero/varint.hpp)
if(NOT TOLERA_PROTOZERO_INCLUDE_DIR)
  tolera_dependency(protozero GITHUB mapbox/protozero TAG v1.7.1 SUBDIR include)
  set(TOLERA_PROTOZERO_INCLUDE_DIR ${protozero_SOURCE_DIR}/include)
endif()
if(NOT TARGET protozero::protozero)
  add_library(protozero::protozero INTERFACE IMPORTED)
  set_target_properties(protozero::protozero PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ${TOLERA_PROTOZERO_INCLUDE_DIR})
endif()

if(TOLERA_DEVELOP)
  tolera_dependency(GTest VERSION 1.12 GITHUB google/googletest TAG v1.14.0
                    OPTIONS INSTALL_GTEST=OFF)
  tolera_dependency(rapidcheck GITHUB emil-e/rapidcheck
                    TAG ff6af6fc683159deb51c543b065eba14dfcf329b)
  tolera_dependency(benchmark VERSION 1.7 GITHUB google/benchmark TAG v1.8.5
                    OPTIONS BENCHMARK_ENABLE_TESTING=OFF BENCHMARK_ENABLE_INSTALL=OFF)
endif()
