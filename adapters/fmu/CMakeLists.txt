add_library(underfoot_fmu_contents STATIC settings.cpp variables.cpp)
target_include_directories(underfoot_fmu_contents
  PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
target_compile_definitions(underfoot_fmu_contents PRIVATE UNDERFOOT_VERSION="${PROJECT_VERSION}")
underfoot_unite(underfoot_fmu_contents)

# The binary of every FMU: fmu.so, or fmu.dll. All but the C library is linked in and hidden, so
# that it cannot meet another release of anything in the importing program.
add_library(underfoot_fmu MODULE fmi2_calls.cpp model.cpp resource_uri.cpp wheel.cpp)
target_link_libraries(underfoot_fmu PRIVATE underfoot_fmu_contents underfoot_core)
underfoot_unite(underfoot_fmu)
set(binary_folder ${PROJECT_BINARY_DIR}/bin/${UNDERFOOT_BIN_TO_LIB}/underfoot)
set_target_properties(underfoot_fmu PROPERTIES
  PREFIX "" OUTPUT_NAME fmu LIBRARY_OUTPUT_DIRECTORY ${binary_folder}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "")
target_link_options(underfoot_fmu PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--gc-sections)

if(WIN32)
  target_compile_definitions(underfoot_fmu PRIVATE "FMI_EXPORT=__declspec(dllexport)")
  # MinGW's own libraries are linked in too, and their licence has to go with them.
  configure_file(/usr/share/doc/mingw-w64-common/copyright ${binary_folder}/fmu-notice.txt COPYONLY)
else()
  target_compile_definitions(underfoot_fmu PRIVATE "FMI_EXPORT=[[gnu::visibility(\"default\")]]")
  target_sources(underfoot_fmu PRIVATE linux/highway_targets.cpp linux/static_runtime.cpp)
  # Each archive comes after its users, and so before the shared library that they ask for.
  target_link_libraries(underfoot_fmu PRIVATE
    underfoot_shm underfoot_format underfoot_base -l:libzstd.a -l:libxxhash.a)
  target_link_directories(underfoot_fmu PRIVATE ${ZSTD_LIBRARY_DIRS} ${XXHASH_LIBRARY_DIRS})
  find_package(hwy REQUIRED)
  target_link_libraries(underfoot_fmu PRIVATE hwy::hwy)
  target_link_options(underfoot_fmu PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,now
    LINKER:--as-needed LINKER:--wrap=arc4random,--wrap=hypot,--wrap=_dl_find_object)
endif()

if(UNDERFOOT_RUNTIME_ONLY)
  if(NOT WIN32)
    set_target_properties(underfoot_fmu PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  return()
endif()

install(TARGETS underfoot_fmu DESTINATION ${CMAKE_INSTALL_LIBDIR}/underfoot COMPONENT tools)
# The build for Windows copies these here.
install(FILES ${binary_folder}/fmu.dll ${binary_folder}/fmu-notice.txt OPTIONAL
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/underfoot COMPONENT tools)

file(READ ${PROJECT_SOURCE_DIR}/LICENSE licence)
file(CONFIGURE OUTPUT own_licence.inc CONTENT [[R"licence(@licence@)licence"]] @ONLY)

pkg_check_modules(MINIZIP REQUIRED IMPORTED_TARGET minizip)
add_library(underfoot_fmu_writer STATIC
  archive.cpp binaries.cpp description.cpp notices.cpp writer.cpp)
target_include_directories(underfoot_fmu_writer PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(underfoot_fmu_writer
  PUBLIC underfoot_fmu_contents underfoot_api PRIVATE PkgConfig::MINIZIP)
target_compile_definitions(underfoot_fmu_writer
  PRIVATE UNDERFOOT_FMU_FROM_BIN="${UNDERFOOT_BIN_TO_LIB}/underfoot")
underfoot_unite(underfoot_fmu_writer)
add_dependencies(underfoot_fmu_writer underfoot_fmu)
