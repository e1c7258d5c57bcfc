underfoot_library(layout_tool)
target_link_libraries(underfoot_layout_tool
  PUBLIC underfoot_compiler
  PRIVATE PkgConfig::HTTPLIB nlohmann_json::nlohmann_json)
underfoot_precompile(underfoot_layout_tool fmt/format.h)
underfoot_glue(underfoot_layout_tool)

# The assembler copies the page into the program.
add_dependencies(underfoot_layout_tool layout_page)
set_source_files_properties(page.cpp PROPERTIES
  COMPILE_DEFINITIONS "PAGE_SOURCES=\"${web}/src\";PAGE_BUNDLES=\"${page}\""
  OBJECT_DEPENDS "${bundles};${web}/src/index.html;${web}/src/icon.svg")
