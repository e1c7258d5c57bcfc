pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

underfoot_room(format)
target_link_libraries(underfoot_format PRIVATE PkgConfig::ZSTD PkgConfig::XXHASH)

# toml++ is compiled in from its headers, so that a program with another version can load ours.
find_path(TOMLPLUSPLUS_INCLUDE toml++/toml.h REQUIRED)
target_include_directories(underfoot_format SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE})
set_source_files_properties(text/setting_toml.cpp PROPERTIES
  COMPILE_DEFINITIONS "TOML_HEADER_ONLY=1;TOML_ENABLE_FORMATTERS=0" COMPILE_OPTIONS -O1)
