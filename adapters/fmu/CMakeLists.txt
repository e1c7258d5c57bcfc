pkg_check_modules(MINIZIP REQUIRED IMPORTED_TARGET minizip)

add_library(underfoot_fmu_contents STATIC settings.cpp variables.cpp)
target_include_directories(underfoot_fmu_contents PUBLIC ${PROJECT_SOURCE_DIR})

# The binary of every FMU. The runtime is hidden inside it, so it cannot meet another release's in
# the importing program, and it finds the other libraries that it needs beside itself.
add_library(underfoot_fmu MODULE fmi2_calls.cpp model.cpp)
target_link_libraries(underfoot_fmu PRIVATE underfoot_fmu_contents underfoot_core)
target_link_options(underfoot_fmu PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,now LINKER:--as-needed)
set_target_properties(underfoot_fmu PROPERTIES
  PREFIX "" OUTPUT_NAME fmu BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/${UNDERFOOT_BIN_TO_LIB}/underfoot)
install(TARGETS underfoot_fmu DESTINATION ${CMAKE_INSTALL_LIBDIR}/underfoot COMPONENT tools)

file(READ ${PROJECT_SOURCE_DIR}/LICENSE licence)
file(CONFIGURE OUTPUT own_licence.inc CONTENT [[R"licence(@licence@)licence"]] @ONLY)

list(TRANSFORM CMAKE_PREFIX_PATH APPEND /${CMAKE_INSTALL_LIBDIR} OUTPUT_VARIABLE folders)
add_custom_command(OUTPUT libraries.inc DEPENDS underfoot_fmu ListLibraries.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DBINARY=$<TARGET_FILE:underfoot_fmu> -DOUTPUT=libraries.inc
          "-DFOLDERS=${folders}" -P ${CMAKE_CURRENT_SOURCE_DIR}/ListLibraries.cmake)

add_library(underfoot_fmu_writer STATIC
  archive.cpp description.cpp notices.cpp writer.cpp libraries.inc)
target_include_directories(underfoot_fmu_writer PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(underfoot_fmu_writer
  PUBLIC underfoot_fmu_contents underfoot_api PRIVATE PkgConfig::MINIZIP)
set_source_files_properties(writer.cpp PROPERTIES
  COMPILE_DEFINITIONS UNDERFOOT_FMU_FROM_BIN="${UNDERFOOT_BIN_TO_LIB}/underfoot/fmu.so")

foreach(target underfoot_fmu_contents underfoot_fmu underfoot_fmu_writer)
  underfoot_unite(${target})
endforeach()
