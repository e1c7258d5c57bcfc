find_package(CycloneDDS 0.10 REQUIRED)
find_program(UNDERFOOT_IDLC idlc REQUIRED)

underfoot_library(server)
underfoot_glue(underfoot_server)
add_custom_command(OUTPUT message.c message.h DEPENDS message.idl
                   COMMAND ${UNDERFOOT_IDLC} ${CMAKE_CURRENT_SOURCE_DIR}/message.idl)
target_sources(underfoot_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/message.c)
target_link_libraries(underfoot_server PUBLIC underfoot_core PRIVATE underfoot_base_tools CycloneDDS::ddsc)
