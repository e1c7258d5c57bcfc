# The package is Python alone. It finds the library and the program through two links beside it.

set_property(GLOBAL APPEND PROPERTY UNDERFOOT_COMPONENTS python)
set(UNDERFOOT_INSTALL_PYTHONDIR lib/python3/dist-packages CACHE STRING
    "Where the Python package is installed, under the prefix")
set(library libunderfoot.so.${PROJECT_VERSION_MAJOR})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     underfoot/*.py underfoot/py.typed)

if(WIN32)
  # Windows has no links, so the package holds a copy of the library.
  install(FILES ${sources} DESTINATION python/underfoot COMPONENT python)
  install(FILES $<TARGET_FILE:underfoot> DESTINATION python/underfoot COMPONENT python)
  return()
endif()

# PYTHONPATH=build/python imports it from the build tree.
set(built ${PROJECT_BINARY_DIR}/python)
file(MAKE_DIRECTORY ${built}/underfoot)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${built}/${source} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../lib/${library} ${built}/underfoot/${library} SYMBOLIC)
file(CREATE_LINK ../../bin/underfoot ${built}/underfoot/program SYMBOLIC)

set(installed ${UNDERFOOT_INSTALL_PYTHONDIR}/underfoot)
cmake_path(ABSOLUTE_PATH installed BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE folder)
file(RELATIVE_PATH to_library ${folder} ${CMAKE_INSTALL_FULL_LIBDIR}/${library})
file(RELATIVE_PATH to_program ${folder} ${CMAKE_INSTALL_FULL_BINDIR}/underfoot)
set(links ${CMAKE_CURRENT_BINARY_DIR}/links)
file(MAKE_DIRECTORY ${links})
file(CREATE_LINK ${to_library} ${links}/${library} SYMBOLIC)
if(NOT UNDERFOOT_RUNTIME_ONLY)
  file(CREATE_LINK ${to_program} ${links}/program SYMBOLIC)
endif()
install(FILES ${sources} DESTINATION ${installed} COMPONENT python)
install(DIRECTORY ${links}/ DESTINATION ${installed} COMPONENT python)
