underfoot_library(base EXCLUDE "^(json/|text/line_reader)")
if(WIN32)
  # os/windows/utf8_paths.cpp takes this function's place, and says why.
  target_link_options(underfoot_base INTERFACE
    LINKER:--wrap=_ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_)
endif()

# toml++ is compiled in from its headers, so that a program with another version can load ours.
find_path(TOMLPLUSPLUS_INCLUDE toml++/toml.h REQUIRED)
target_include_directories(underfoot_base SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE})
set_source_files_properties(settings/setting_toml.cpp PROPERTIES
  COMPILE_DEFINITIONS "TOML_HEADER_ONLY=1;TOML_ENABLE_FORMATTERS=0" COMPILE_OPTIONS -O1
  SKIP_PRECOMPILE_HEADERS ON)

# What only the programs use is kept apart, so that libunderfoot builds without these libraries.
if(UNDERFOOT_SERVER)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json REQUIRED)
  add_library(underfoot_base_tools STATIC json/json.cpp)
  target_link_libraries(underfoot_base_tools
    PUBLIC underfoot_base fmt::fmt nlohmann_json::nlohmann_json)
  # MinGW has no ICU, so the server for Windows takes scenarios in UTF-8 alone, as the library does.
  if(NOT WIN32)
    find_package(ICU REQUIRED COMPONENTS uc)
    target_sources(underfoot_base_tools PRIVATE text/line_reader.cpp)
    target_link_libraries(underfoot_base_tools PRIVATE ICU::uc)
  endif()
endif()
