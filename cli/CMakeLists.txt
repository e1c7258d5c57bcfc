find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

# What every command stands on. It needs nothing of the compiler.
set(shared event_report.cpp output.cpp parser.cpp program.cpp syntax.cpp values.cpp)
add_library(underfoot_cli_base STATIC ${shared})
target_link_libraries(underfoot_cli_base PUBLIC underfoot_base_tools PRIVATE CLI11::CLI11)
target_include_directories(underfoot_cli_base PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include)
# Heavy templates that run once: optimising them costs more than it could ever save.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0)

# A command registers itself, so its object file has to be linked, not searched for in an archive.
# These are in both programs.
set(server_commands commands/event.cpp commands/ruts.cpp commands/serve.cpp commands/status.cpp)
add_library(underfoot_server_commands OBJECT ${server_commands})
target_link_libraries(underfoot_server_commands PUBLIC underfoot_cli_base underfoot_server)

add_executable(underfoot_serve serve_main.cpp)
set_target_properties(underfoot_serve PROPERTIES OUTPUT_NAME underfoot-serve)
target_link_libraries(underfoot_serve PRIVATE underfoot_server_commands)
if(NOT WIN32)
  target_compile_definitions(underfoot_serve PRIVATE UNDERFOOT_DECODES_TEXT)
endif()

foreach(target underfoot_cli_base underfoot_server_commands)
  underfoot_unite(${target})
  underfoot_glue(${target})
endforeach()

if(UNDERFOOT_RUNTIME_ONLY)
  return()
endif()

find_package(nlohmann_json REQUIRED)
list(JOIN shared "|" shared)
underfoot_library(cli EXCLUDE "^(main.cpp|serve_main.cpp|commands/|${shared})")
target_link_libraries(underfoot_cli
  PUBLIC underfoot_cli_base underfoot_compiler nlohmann_json::nlohmann_json fmt::fmt)
underfoot_precompile(underfoot_cli fmt/format.h)
underfoot_glue(underfoot_cli)

file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} commands/*.cpp)
list(REMOVE_ITEM commands ${server_commands})
if(NOT UNDERFOOT_LAYOUT_TOOL)
  list(FILTER commands EXCLUDE REGEX "/layout.cpp$")
endif()
add_executable(underfoot_program main.cpp ${commands})
underfoot_unite(underfoot_program)
underfoot_glue(underfoot_program)
set_target_properties(underfoot_program PROPERTIES OUTPUT_NAME underfoot UNDERFOOT_HOLDS_CORE ON)
target_link_libraries(underfoot_program PRIVATE underfoot_cli underfoot_server_commands
                                                underfoot_fmu_writer
                                                $<TARGET_NAME_IF_EXISTS:underfoot_layout_tool>)
# As in the library: `drive` must not meet the dynamic linker in its first tick.
target_link_options(underfoot_program PRIVATE LINKER:-z,now)
