# `cpack` makes a .deb of each component. dpkg-shlibdeps names the libraries that each one links.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Underfoot maintainers" CACHE STRING "The Maintainer of the packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# An optional folder adds its component to this property.
get_property(CPACK_COMPONENTS_ALL GLOBAL PROPERTY UNDERFOOT_COMPONENTS)
list(APPEND CPACK_COMPONENTS_ALL runtime development)
if(UNDERFOOT_SERVER)
  list(APPEND CPACK_COMPONENTS_ALL server)
endif()
if(NOT UNDERFOOT_RUNTIME_ONLY)
  list(APPEND CPACK_COMPONENTS_ALL tools)
endif()

macro(underfoot_package component name section description)
  set(CPACK_DEBIAN_${component}_PACKAGE_NAME ${name})
  set(CPACK_DEBIAN_${component}_PACKAGE_SECTION ${section})
  set(CPACK_DEBIAN_${component}_DESCRIPTION "${description}")
endmacro()

set(library libunderfoot${PROJECT_VERSION_MAJOR})
set(same_version "(= ${PROJECT_VERSION})")
underfoot_package(RUNTIME ${library} libs "The library that a vehicle model loads.")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/shlibs)
file(WRITE ${CPACK_DEBIAN_RUNTIME_PACKAGE_CONTROL_EXTRA}
     "libunderfoot ${PROJECT_VERSION_MAJOR} ${library} (>= ${PROJECT_VERSION})\n")

underfoot_package(DEVELOPMENT libunderfoot-dev libdevel
                  "Headers for C and C++, and files for CMake and pkg-config.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "${library} ${same_version}")

underfoot_package(PYTHON python3-underfoot python "The Python package.")
set(CPACK_DEBIAN_PYTHON_PACKAGE_DEPENDS
    "${library} ${same_version}, python3 (>= 3.10), python3-numpy")
set(CPACK_DEBIAN_PYTHON_PACKAGE_RECOMMENDS underfoot)
set(CPACK_DEBIAN_PYTHON_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/adapters/python/prerm)

underfoot_package(SERVER underfoot-serve science
                  "Serves a compiled terrain and takes its events, on a machine with no GDAL.")
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS "${library} ${same_version}")

underfoot_package(TOOLS underfoot science
                  "The underfoot program, which compiles, inspects and serves terrain.")
# The program has the runtime inside it, but its clients must be of the same release.
set(CPACK_DEBIAN_TOOLS_PACKAGE_DEPENDS "${library} ${same_version}")
set(CPACK_DEBIAN_TOOLS_PACKAGE_RECOMMENDS liblaszip8)
set(CPACK_DEBIAN_TOOLS_PACKAGE_SUGGESTS "libunderfoot-dev, python3-underfoot, underfoot-openflight")

underfoot_package(GATEWAYS underfoot-gateways science "Connects a terrain to HLA and to CIGI.")
set(CPACK_DEBIAN_GATEWAYS_PACKAGE_DEPENDS "${library} ${same_version}")
# Its programs link the library, which is not installed while the packages are made.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)

underfoot_package(OPENFLIGHT underfoot-openflight science
                  "Lets the underfoot program read OpenFlight (.flt) databases.")
set(CPACK_DEBIAN_OPENFLIGHT_PACKAGE_DEPENDS "underfoot ${same_version}")

include(CPack)
