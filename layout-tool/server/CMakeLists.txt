underfoot_library(layout_tool)
target_link_libraries(underfoot_layout_tool
  PUBLIC underfoot_compiler
  PRIVATE PkgConfig::HTTPLIB nlohmann_json::nlohmann_json)
# The calls that bounded_server.cpp builds on differ in later releases.
if(HTTPLIB_VERSION VERSION_GREATER_EQUAL 0.11.4 AND HTTPLIB_VERSION VERSION_LESS 0.15)
  target_compile_definitions(underfoot_layout_tool PUBLIC UNDERFOOT_BOUND_HTTP_HEAD)
endif()

# The assembler copies the page into the program.
add_dependencies(underfoot_layout_tool layout_page)
set_source_files_properties(page.cpp PROPERTIES
  COMPILE_DEFINITIONS "PAGE_SOURCES=\"${web}/src\";PAGE_BUNDLES=\"${page}\""
  OBJECT_DEPENDS "${bundles};${web}/src/index.html;${web}/src/icon.svg")
