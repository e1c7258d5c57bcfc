# underfoot_room(NAME [EXCLUDE regex]) makes the static library underfoot_NAME from every source
# file under the current folder. Headers are included by their path from the project's root.
function(underfoot_room name)
  cmake_parse_arguments(ROOM "" "EXCLUDE" "" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(ROOM_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${ROOM_EXCLUDE}")
  endif()
  add_library(underfoot_${name} STATIC ${sources})
  target_include_directories(underfoot_${name} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()
