# For find_package(Underfoot). Where /lib is a link to /usr/lib, only the real path leads to the headers.
get_filename_component(_underfoot_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_underfoot_folder}/UnderfootTargets.cmake")
unset(_underfoot_folder)
