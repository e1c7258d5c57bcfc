# The header of newer releases calls libcrypto itself, which their pkg-config file does not say.
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib libcrypto)
find_package(nlohmann_json REQUIRED)

set(web ${CMAKE_CURRENT_SOURCE_DIR}/web)
set(page ${CMAKE_CURRENT_BINARY_DIR}/page)
set(bundles ${page}/main.js ${page}/main.css)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS web/src/*)
add_custom_command(
  OUTPUT ${bundles}
  COMMAND ${web}/install.sh product
  COMMAND node_modules/.bin/esbuild src/main.ts --bundle --minify --target=es2022
          --log-level=warning --outdir=${page}
  DEPENDS ${page_sources} web/package-lock.json
  WORKING_DIRECTORY ${web}
  COMMENT "Bundling the layout tool's page"
  VERBATIM)
add_custom_target(layout_page DEPENDS ${bundles})

add_subdirectory(server)
