pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

underfoot_gateway(hla)
target_link_libraries(underfoot_hla PRIVATE PkgConfig::XXHASH ${CMAKE_DL_LIBS})

# The program finds its files from its own place, in the build tree as well as where it is installed.
file(RELATIVE_PATH bin_to_files ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/underfoot/hla)
set(default_connector ${UNDERFOOT_BIN_TO_LIB}/underfoot/rti1516e.so)
target_compile_definitions(underfoot-hla PRIVATE UNDERFOOT_HLA_FILES_FROM_BIN="${bin_to_files}"
                                                 UNDERFOOT_CONNECTOR_FROM_BIN="${default_connector}")
foreach(module Underfoot.xml UnderfootSwitches.xml)
  configure_file(${module} ${PROJECT_BINARY_DIR}/bin/${bin_to_files}/${module} COPYONLY)
  install(FILES ${module} DESTINATION ${CMAKE_INSTALL_DATADIR}/underfoot/hla COMPONENT gateways)
endforeach()
install(DIRECTORY connector DESTINATION ${CMAKE_INSTALL_DATADIR}/underfoot/hla COMPONENT gateways)

set(RTI_HOME "$ENV{RTI_HOME}" CACHE PATH "An IEEE 1516-2010 RTI, to build the connector of underfoot-hla for")
if(RTI_HOME)
  add_subdirectory(connector)
endif()
if(TARGET rti1516e_connector)
  set_target_properties(rti1516e_connector PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/${UNDERFOOT_BIN_TO_LIB}/underfoot)
  add_dependencies(underfoot-hla rti1516e_connector)
  install(TARGETS rti1516e_connector DESTINATION ${CMAKE_INSTALL_LIBDIR}/underfoot COMPONENT gateways)
endif()
