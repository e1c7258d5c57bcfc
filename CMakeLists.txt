cmake_minimum_required(VERSION 3.22)
project(Underfoot VERSION 0.1.0 LANGUAGES C CXX)

option(UNDERFOOT_RUNTIME_ONLY "Build libunderfoot alone, without GDAL, TBB or the tools" OFF)
option(UNDERFOOT_TESTS "Build the tests" OFF)
option(UNDERFOOT_BENCHMARKS "Build the benchmarks" OFF)
option(UNDERFOOT_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
set(UNDERFOOT_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

include(cmake/Settings.cmake)
include(cmake/Rooms.cmake)

add_subdirectory(format)
add_subdirectory(runtime)
if(NOT UNDERFOOT_RUNTIME_ONLY)
  add_subdirectory(compiler)
  add_subdirectory(cli)
  add_custom_target(product DEPENDS underfoot underfoot_program)
endif()

if(UNDERFOOT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
