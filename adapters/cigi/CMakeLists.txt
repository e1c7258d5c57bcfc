pkg_check_modules(PROJ QUIET IMPORTED_TARGET proj)
if(NOT PROJ_FOUND)
  message(STATUS "PROJ's headers are not installed, so underfoot-cigi will not be built")
  return()
endif()

underfoot_gateway(cigi)
target_link_libraries(underfoot_cigi PRIVATE PkgConfig::PROJ)
