# OpenSceneGraph needs OpenGL and much else, so it is kept in a program of its own.
pkg_check_modules(OSG QUIET IMPORTED_TARGET openscenegraph-osgSim openscenegraph-osgDB)
if(NOT OSG_FOUND)
  message(STATUS "OpenSceneGraph is not installed, so OpenFlight files will not be read")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(underfoot_openflight ${sources} ../input_file.cpp ../mesh/model_stream.cpp)
underfoot_unite(underfoot_openflight)
underfoot_glue(underfoot_openflight)
set_target_properties(underfoot_openflight PROPERTIES OUTPUT_NAME underfoot-openflight
                                                      CXX_VISIBILITY_PRESET default)
target_link_libraries(underfoot_openflight PRIVATE underfoot_format fmt::fmt PkgConfig::OSG)
target_link_options(underfoot_openflight PRIVATE LINKER:--as-needed)

include(GNUInstallDirs)
install(TARGETS underfoot_openflight DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT openflight)
set_property(GLOBAL APPEND PROPERTY UNDERFOOT_COMPONENTS openflight)
