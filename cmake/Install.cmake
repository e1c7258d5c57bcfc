# What `cmake --install` installs, by component. No installed file names the prefix.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Underfoot)

install(TARGETS underfoot EXPORT UnderfootTargets
        LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libunderfoot${PROJECT_VERSION_MAJOR}
        RENAME copyright COMPONENT runtime)

install(DIRECTORY runtime/include/underfoot TYPE INCLUDE COMPONENT development)
install(EXPORT UnderfootTargets NAMESPACE Underfoot::
        DESTINATION ${package_folder} COMPONENT development)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/UnderfootConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES cmake/UnderfootConfig.cmake ${PROJECT_BINARY_DIR}/UnderfootConfigVersion.cmake
        DESTINATION ${package_folder} COMPONENT development)

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/underfoot.pc.in underfoot.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/underfoot.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)

if(UNDERFOOT_SERVER)
  install(TARGETS underfoot_serve COMPONENT server)
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/underfoot-serve
          RENAME copyright COMPONENT server)
endif()

if(NOT UNDERFOOT_RUNTIME_ONLY)
  install(TARGETS underfoot_program COMPONENT tools)
  install(PROGRAMS cli/underfoot-sbatch TYPE BIN COMPONENT tools)
  # The scripts put LASzip here if the system has none. It is in no package of ours.
  install(FILES ${PROJECT_BINARY_DIR}/lib/underfoot/liblaszip.so.8 OPTIONAL
          DESTINATION ${CMAKE_INSTALL_BINDIR}/../lib/underfoot COMPONENT laszip)
  install(FILES cli/completions/underfoot.bash RENAME underfoot
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT tools)
  install(FILES cli/completions/underfoot.zsh RENAME _underfoot
          DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions COMPONENT tools)
  install(FILES cli/completions/underfoot.fish
          DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d COMPONENT tools)
  install(DIRECTORY data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/underfoot COMPONENT tools)
  install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/underfoot COMPONENT tools)
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/underfoot
          RENAME copyright COMPONENT tools)
endif()
