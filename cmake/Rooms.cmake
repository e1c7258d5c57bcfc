# underfoot_precompile(TARGET [headers...]) halves the time of a sanitized build, most of which goes
# to parsing these. Other builds do without, for the sake of ccache and clang-tidy.
function(underfoot_precompile target)
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources count)
  if(UNDERFOOT_SANITIZE AND count GREATER 2)
    foreach(header algorithm array chrono cmath filesystem functional map memory optional span
                   string vector ${ARGN})
      target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
    endforeach()
  endif()
endfunction()

# underfoot_unite(TARGET) has a sanitized build compile each folder of the target as one source, so
# that it instruments the library's templates once. Sources with options of their own stay apart.
function(underfoot_unite target)
  if(NOT UNDERFOOT_SANITIZE)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    get_filename_component(folder ${source} DIRECTORY)
    string(REPLACE ${CMAKE_CURRENT_SOURCE_DIR} "" folder "in_${folder}")
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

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
  underfoot_precompile(underfoot_${name})
  underfoot_unite(underfoot_${name})
endfunction()

# What a room links to call the public API. That is libunderfoot.so, except in a program with the
# property UNDERFOOT_HOLDS_CORE: it has the core inside it, and must not load a second copy.
add_library(underfoot_api INTERFACE)
target_link_libraries(underfoot_api INTERFACE
  $<IF:$<BOOL:$<TARGET_PROPERTY:UNDERFOOT_HOLDS_CORE>>,underfoot_core,underfoot>)
