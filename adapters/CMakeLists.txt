include(GNUInstallDirs)

# underfoot_header_adapter(NAME) makes the target Underfoot::NAME, for underfoot/NAME.hpp. Its users
# link the simulator themselves.
function(underfoot_header_adapter name)
  add_library(underfoot_${name} INTERFACE)
  add_library(Underfoot::${name} ALIAS underfoot_${name})
  set_target_properties(underfoot_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(underfoot_${name}
    INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
  target_compile_features(underfoot_${name} INTERFACE cxx_std_17)
  target_link_libraries(underfoot_${name} INTERFACE underfoot)
  install(TARGETS underfoot_${name} EXPORT UnderfootTargets)
  install(FILES underfoot/${name}.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/underfoot
          COMPONENT development)
endfunction()

add_subdirectory(bullet)
add_subdirectory(chrono)
