if(NOT WIN32)
  pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
  pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
endif()

underfoot_library(format)
target_link_libraries(underfoot_format PUBLIC underfoot_base PRIVATE PkgConfig::ZSTD PkgConfig::XXHASH)
