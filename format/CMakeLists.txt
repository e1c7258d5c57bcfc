pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

underfoot_room(format)
target_link_libraries(underfoot_format PRIVATE PkgConfig::ZSTD PkgConfig::XXHASH)
