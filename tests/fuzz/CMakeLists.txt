# Each NAME_fuzzer.cpp is a libFuzzer target. An ordinary build links it with a main() that only
# replays files, so the seeds, and the findings among them, are tests everywhere.

pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_library(fuzz_support STATIC memory_file.cpp loose_database.cpp)
target_link_libraries(fuzz_support PUBLIC underfoot_format PRIVATE PkgConfig::ZSTD)
underfoot_unite(fuzz_support)
target_compile_options(fuzz_support PRIVATE -O1)
if(NOT UNDERFOOT_FUZZERS)
  add_library(fuzz_replay STATIC replay_main.cpp)
  target_link_libraries(fuzz_replay PRIVATE fuzz_support)
endif()

function(underfoot_fuzzer name library)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  set_target_properties(${name}_fuzzer PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name}_fuzzer PRIVATE fuzz_support ${library})
  if(UNDERFOOT_FUZZERS)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(${name}_fuzzer PRIVATE fuzz_replay)
  endif()
  file(GLOB kept LIST_DIRECTORIES true CONFIGURE_DEPENDS seeds/${name})
  add_test(NAME fuzz.${name} COMMAND ${name}_fuzzer -runs=0 ${kept} ${ARGN})
endfunction()

if(TARGET underfoot_cigi)
  underfoot_fuzzer(cigi underfoot_cigi)
  target_compile_definitions(cigi_fuzzer PRIVATE
    UNDERFOOT_FUZZ_TERRAIN="${PROJECT_SOURCE_DIR}/tests/released/linear.ufdb")
endif()
underfoot_fuzzer(hla underfoot_hla)
underfoot_fuzzer(database underfoot_core ${seeds}/database)
underfoot_fuzzer(journal underfoot_core)
underfoot_fuzzer(ruts underfoot_core)
underfoot_fuzzer(scenario underfoot_core)
underfoot_fuzzer(vehicle underfoot_core ${PROJECT_SOURCE_DIR}/data/vehicles)
underfoot_fuzzer(cloud underfoot_compiler)
underfoot_fuzzer(layout underfoot_compiler)
underfoot_fuzzer(opendrive underfoot_compiler)
underfoot_fuzzer(points underfoot_compiler)
underfoot_fuzzer(road underfoot_compiler)
underfoot_fuzzer(shard underfoot_compiler)

add_executable(database_seeds database_seeds.cpp)
set_target_properties(database_seeds PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(database_seeds PRIVATE fuzz_support underfoot_test_support)
add_custom_command(TARGET database_seeds POST_BUILD COMMAND database_seeds ${seeds}/database)
add_dependencies(database_fuzzer database_seeds)

# The fuzzers share their build with the sanitized tests, so only the readers pay for coverage, and
# only those that parse have their comparisons traced.
function(underfoot_trace folder options)
  foreach(pattern ${ARGN})
    file(GLOB sources ${PROJECT_SOURCE_DIR}/${folder}/${pattern})
    if(NOT sources)
      message(SEND_ERROR "No source matches ${folder}/${pattern}; name what took its place")
    endif()
    set_property(SOURCE ${sources} DIRECTORY ${PROJECT_SOURCE_DIR}/${folder} APPEND
                 PROPERTY COMPILE_OPTIONS ${options})
  endforeach()
endfunction()

if(UNDERFOOT_FUZZERS)
  set(computes -fsanitize-coverage=inline-8bit-counters,pc-table)
  set(parses ${computes},indirect-calls,trace-cmp)
  underfoot_trace(format ${parses} database.cpp part_reader.cpp terrain_codec.cpp)
  underfoot_trace(adapters/cigi ${parses} packets.cpp entities.cpp session.cpp ground.cpp)
  underfoot_trace(adapters/hla ${parses} encoding.cpp event.cpp messages.cpp)
  underfoot_trace(base ${parses} settings/*.cpp text/*.cpp)
  underfoot_trace(format ${computes} hazard_parts.cpp leaf_codec.cpp river_height_table.cpp
                  page_codec.cpp summary.cpp zone_index.cpp)
  underfoot_trace(shm ${computes} segment_plan.cpp terrain_image.cpp)
  underfoot_trace(runtime ${parses} events/journal.cpp events/scenario.cpp events/timed_event.cpp)
  underfoot_trace(runtime ${parses} soil/rut_file.cpp)
  underfoot_trace(runtime ${computes} query/*column.cpp query/locate.cpp query/general_query.cpp)
  underfoot_trace(compiler ${parses} geo/points_file.cpp layout/layout_*.cpp
                  readers/cloud/las_*.cpp readers/crg/header.cpp readers/crg/road*.cpp
                  readers/opendrive/document.cpp readers/opendrive/*_reader.cpp)
  underfoot_trace(compiler ${parses} shards/record*.cpp shards/shard_set.cpp)
  underfoot_trace(compiler ${computes} readers/crg/c*.cpp readers/crg/grid.cpp
                  readers/crg/reference_line.cpp readers/opendrive/lane_map.cpp
                  readers/opendrive/reference_line.cpp)
endif()
