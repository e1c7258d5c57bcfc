pkg_check_modules(PROJ REQUIRED IMPORTED_TARGET proj)

underfoot_gateway(cigi)
target_link_libraries(underfoot_cigi PRIVATE PkgConfig::PROJ)
