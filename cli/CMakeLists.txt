find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

underfoot_library(cli EXCLUDE "^(main.cpp|commands/)")
target_link_libraries(underfoot_cli
  PUBLIC underfoot_compiler nlohmann_json::nlohmann_json fmt::fmt
  PRIVATE CLI11::CLI11)
underfoot_precompile(underfoot_cli fmt/format.h)
underfoot_glue(underfoot_cli)
# Heavy templates that run once: optimising them costs more than it could ever save.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

# A command registers itself, so its object file has to be linked, not searched for in an archive.
file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
if(NOT UNDERFOOT_LAYOUT_TOOL)
  list(FILTER commands EXCLUDE REGEX "/layout.cpp$")
endif()
add_executable(underfoot_program main.cpp ${commands})
underfoot_unite(underfoot_program)
underfoot_glue(underfoot_program)
set_target_properties(underfoot_program PROPERTIES OUTPUT_NAME underfoot UNDERFOOT_HOLDS_CORE ON)
target_link_libraries(underfoot_program PRIVATE underfoot_cli underfoot_server
                                                underfoot_fmu_writer
                                                $<TARGET_NAME_IF_EXISTS:underfoot_layout_tool>)
# As in the library: `drive` must not meet the dynamic linker in its first tick.
target_link_options(underfoot_program PRIVATE LINKER:-z,now)
