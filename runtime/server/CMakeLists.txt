underfoot_library(server EXCLUDE "dds_link")
underfoot_glue(underfoot_server)
target_link_libraries(underfoot_server PUBLIC underfoot_core)

# Every build has this, so that the tests can link a server that cannot replicate.
add_library(underfoot_no_dds_link OBJECT no_dds_link.cpp)
target_link_libraries(underfoot_no_dds_link PRIVATE underfoot_core)

if(UNDERFOOT_REPLICATION)
  find_package(CycloneDDS 0.10 REQUIRED)
  find_program(UNDERFOOT_IDLC idlc REQUIRED)
  add_custom_command(OUTPUT message.c message.h DEPENDS message.idl
                     COMMAND ${UNDERFOOT_IDLC} ${CMAKE_CURRENT_SOURCE_DIR}/message.idl)
  target_sources(underfoot_server PRIVATE dds_link.cpp ${CMAKE_CURRENT_BINARY_DIR}/message.c)
  target_link_libraries(underfoot_server PRIVATE underfoot_base_tools CycloneDDS::ddsc)
else()
  target_sources(underfoot_server PRIVATE $<TARGET_OBJECTS:underfoot_no_dds_link>)
endif()
