# How a folder of sources becomes a target that is quick to build.

# underfoot_unite(TARGET) compiles each folder of the target as one source, so that the templates
# that its files share are compiled once. A source with options of its own stays apart.
function(underfoot_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${UNDERFOOT_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    get_filename_component(folder ${source} DIRECTORY)
    string(REPLACE ${CMAKE_CURRENT_SOURCE_DIR} "" folder "in_${folder}")
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# underfoot_precompile(TARGET [headers...]) parses the usual standard headers, and these, once for
# the whole target. That pays from about four united sources. A source that is optimised otherwise
# than its target must set SKIP_PRECOMPILE_HEADERS.
function(underfoot_precompile target)
  foreach(header algorithm chrono cmath filesystem functional map memory mutex optional ${ARGN})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()

# underfoot_glue(TARGET) marks code that spends its time in other targets. With sanitizers, and in
# the cross build for Windows, optimising it would take far longer than it could save.
function(underfoot_glue target)
  if(UNDERFOOT_SANITIZE OR WIN32)
    target_compile_options(${target} PRIVATE -O0)
  endif()
endfunction()

# underfoot_library(NAME [EXCLUDE regex]) makes the static library underfoot_NAME from every source
# file under the current folder, but for the other platform's. Headers are included by their path
# from the project's root.
function(underfoot_library name)
  cmake_parse_arguments(LIBRARY "" "EXCLUDE" "" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "(^|/)posix/")
  else()
    list(FILTER sources EXCLUDE REGEX "(^|/)windows/")
  endif()
  if(LIBRARY_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${LIBRARY_EXCLUDE}")
  endif()
  add_library(underfoot_${name} STATIC ${sources})
  target_include_directories(underfoot_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  underfoot_unite(underfoot_${name})
endfunction()

# What a library links to call the public API. That is libunderfoot.so, except in a program with the
# property UNDERFOOT_HOLDS_CORE: it has the core inside it, and must not load a second copy.
add_library(underfoot_api INTERFACE)
target_link_libraries(underfoot_api INTERFACE
  $<IF:$<BOOL:$<TARGET_PROPERTY:UNDERFOOT_HOLDS_CORE>>,underfoot_core,underfoot>)
