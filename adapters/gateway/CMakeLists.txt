underfoot_library(gateway)
target_link_libraries(underfoot_gateway PUBLIC underfoot_base underfoot)
underfoot_glue(underfoot_gateway)
set_property(GLOBAL APPEND PROPERTY UNDERFOOT_COMPONENTS gateways)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/underfoot-gateways COMPONENT gateways)

# underfoot_gateway(NAME) makes the program underfoot-NAME from main.cpp, and the library
# underfoot_NAME from the folder's other sources.
function(underfoot_gateway name)
  underfoot_library(${name} EXCLUDE "^main.cpp$|/")
  target_link_libraries(underfoot_${name} PUBLIC underfoot_gateway)
  add_executable(underfoot-${name} main.cpp)
  target_link_libraries(underfoot-${name} PRIVATE underfoot_${name})
  underfoot_glue(underfoot_${name})
  underfoot_glue(underfoot-${name})
  add_dependencies(product underfoot-${name})
  install(TARGETS underfoot-${name} COMPONENT gateways)
endfunction()
