find_package(hwy REQUIRED)

underfoot_library(core EXCLUDE "^server/")
target_include_directories(underfoot_core PUBLIC include)
target_compile_definitions(underfoot_core PRIVATE UNDERFOOT_VERSION="${PROJECT_VERSION}")
target_link_libraries(underfoot_core PUBLIC underfoot_shm PRIVATE hwy::hwy Threads::Threads)

# A host may trap floating-point exceptions. Unlike GCC, Clang would raise some that the source does
# not, by computing both sides of a branch and the unused lanes of a vector.
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  target_compile_options(underfoot_core PRIVATE -ffp-exception-behavior=maytrap
                                                -Wno-unsupported-floating-point-opt)
endif()

# Highway includes a kernel's file again for each instruction set, so each is compiled alone.
set(kernels query/batch_kernel.cpp query/point_query.cpp query/ray_packet.cpp soil/soil_columns.cpp)
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Otherwise an unrelated change can move a short loop across a cache line, and cost a batch 6 %.
set_source_files_properties(query/batch_kernel.cpp PROPERTIES
  COMPILE_OPTIONS "-falign-functions=64;-falign-loops=64")
# Its wide vectors never leave the file, so it does not matter how a target would pass them.
# When GCC 12 vectorises a rotation it fuses the multiply and the add, in spite of -ffp-contract.
set_source_files_properties(query/ray_packet.cpp PROPERTIES
  COMPILE_OPTIONS "-Wno-psabi;-fno-tree-slp-vectorize")
if(UNDERFOOT_SANITIZE)
  # Other builds do without, so that ccache serves a project that fetches and builds the runtime.
  foreach(library base format core)
    underfoot_precompile(underfoot_${library})
  endforeach()
  # Instrumenting the vector code takes half a minute for each instruction set, so these have one.
  set_source_files_properties(${kernels} PROPERTIES COMPILE_DEFINITIONS HWY_COMPILE_ONLY_STATIC)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # Below this set Highway emulates vectors, and every lane is instrumented.
    set_source_files_properties(query/batch_kernel.cpp PROPERTIES COMPILE_OPTIONS -mssse3
                                SKIP_PRECOMPILE_HEADERS ON)
  endif()
endif()

# The C facade is the whole core, with only uf_* left visible.
add_library(underfoot SHARED $<TARGET_OBJECTS:underfoot_core>)
add_library(Underfoot::underfoot ALIAS underfoot)
target_include_directories(underfoot PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(underfoot PRIVATE underfoot_core)
if(WIN32)
  set(header ${CMAKE_CURRENT_SOURCE_DIR}/include/underfoot/underfoot.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} declarations)
  string(REGEX MATCHALL "\nUF_API [^(]*" functions "${declarations}")
  list(TRANSFORM functions REPLACE ".*[ *\n](uf_[a-z0-9_]+)$" "\\1")
  underfoot_export(underfoot ${functions})
else()
  # Binding every symbol at load keeps the dynamic linker out of the first real-time call.
  target_link_options(underfoot PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map LINKER:-z,now)
endif()
set_target_properties(underfoot PROPERTIES
  LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
