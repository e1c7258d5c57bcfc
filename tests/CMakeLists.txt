find_package(GTest REQUIRED)
include(GoogleTest)

# Tests spend their time in the product, so they are compiled for speed of building.
add_compile_options(-O1)

add_subdirectory(support)
if(UNDERFOOT_SANITIZE)
  # Optimising instrumented test macros takes several times as long as running them.
  add_compile_options(-O0)
  add_compile_definitions(UNDERFOOT_SANITIZED HWY_COMPILE_ONLY_STATIC)
endif()

# underfoot_tests(FOLDER libraries...) makes the program FOLDER_tests from the files under
# tests/FOLDER. They are compiled as one source, so each keeps its names in a namespace of its own.
# All share the precompiled header of the first.
function(underfoot_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.c)
  if(NOT sources)
    return()
  endif()
  add_executable(${folder}_tests ${sources})
  set_target_properties(${folder}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${folder}_tests PRIVATE underfoot_test_support GTest::gmock GTest::gtest_main
                                              ${ARGN})
  underfoot_unite(${folder}_tests)
  if(folder STREQUAL format)
    underfoot_precompile(format_tests gmock/gmock.h random thread)
  else()
    target_precompile_headers(${folder}_tests REUSE_FROM format_tests)
  endif()
  gtest_discover_tests(${folder}_tests TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST
                       PROPERTIES TIMEOUT 600)
endfunction()

# The same, for tests that run the `underfoot` program through tests/support/program.hpp.
function(underfoot_program_tests folder)
  underfoot_tests(${folder} ${ARGN})
  add_dependencies(${folder}_tests underfoot_program)
endfunction()

underfoot_tests(format underfoot_format)
find_package(hwy REQUIRED)
underfoot_tests(runtime underfoot_core hwy::hwy)

if(NOT UNDERFOOT_RUNTIME_ONLY)
  find_package(GDAL CONFIG REQUIRED)
  find_package(TBB REQUIRED)
  find_package(fmt REQUIRED)
  find_package(embree REQUIRED)
  find_package(assimp REQUIRED)
  underfoot_tests(compiler underfoot_compiler embree assimp::assimp)
  find_package(nlohmann_json REQUIRED)
  underfoot_program_tests(cli underfoot_cli)
  add_executable(ask ask/ask.cpp)
  set_target_properties(ask PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(ask PRIVATE underfoot)
  underfoot_program_tests(released underfoot)
  target_compile_definitions(released_tests PRIVATE UNDERFOOT_ASK="$<TARGET_FILE:ask>")
  add_dependencies(released_tests ask)
  underfoot_program_tests(server Underfoot::underfoot GDAL::GDAL nlohmann_json::nlohmann_json)
  underfoot_program_tests(faults underfoot_server)
  # The site's formula runs millions of times.
  set_source_files_properties(faults/site.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
  if(TARGET underfoot_openflight)
    underfoot_program_tests(openflight underfoot_compiler)
    add_dependencies(openflight_tests underfoot_openflight)
  endif()
  if(TARGET bullet_drive)
    underfoot_program_tests(adapters Underfoot::chrono Underfoot::bullet PkgConfig::BULLET)
    target_include_directories(adapters_tests PRIVATE adapters/stand_in)
    add_dependencies(adapters_tests bullet_drive)
  endif()
  find_library(MUJOCO mujoco)
  if(MUJOCO)
    underfoot_program_tests(mujoco Underfoot::underfoot ${MUJOCO})
  endif()
  add_subdirectory(fuzz)
endif()

if(TARGET underfoot_layout_tool)
  underfoot_program_tests(layout-tool underfoot_layout_tool nlohmann_json::nlohmann_json)
  set(web ${PROJECT_SOURCE_DIR}/layout-tool/web)
  file(GLOB browser_tests CONFIGURE_DEPENDS ${web}/tests/*.test.ts)
  if(NOT UNDERFOOT_SANITIZE)
    foreach(file ${browser_tests})
      get_filename_component(name ${file} NAME_WE)
      add_test(NAME browser.${name} COMMAND ${web}/run.sh ${file})
      set_tests_properties(browser.${name} PROPERTIES
        TIMEOUT 600 SKIP_RETURN_CODE 77 ENVIRONMENT UNDERFOOT_PROGRAM=$<TARGET_FILE:underfoot_program>)
    endforeach()
  endif()
endif()

foreach(script packages lint)
  add_test(NAME scripts.${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scripts/${script}_test.sh)
  set_tests_properties(scripts.${script} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

set_source_files_properties(runtime/c_client.c PROPERTIES COMPILE_OPTIONS "-std=c99;-pedantic"
                            SKIP_PRECOMPILE_HEADERS ON)

file(GLOB models CONFIGURE_DEPENDS model/*.pml)
foreach(model ${models})
  get_filename_component(name ${model} NAME_WE)
  add_test(NAME model.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/model/check.sh ${model})
  set_tests_properties(model.${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

# These load the library into other programs, which have no sanitizer.
if(NOT UNDERFOOT_SANITIZE AND NOT UNDERFOOT_RUNTIME_ONLY)
  # underfoot-serve as a build without Cyclone DDS has it. Objects are linked before libraries.
  add_executable(serve_without_dds $<TARGET_OBJECTS:underfoot_serve>)
  set_target_properties(serve_without_dds PROPERTIES LINKER_LANGUAGE CXX
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(serve_without_dds PRIVATE underfoot_no_dds_link underfoot_server_commands)
  add_dependencies(serve_without_dds underfoot_serve)

  add_library(file_connector MODULE gateways/file_connector.cpp)
  target_link_libraries(file_connector PRIVATE underfoot_base)
  set_target_properties(file_connector PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
       install/test_*.py python/test_*.py fmu/test_*.py gateways/test_*.py)
  if(NOT TARGET underfoot-cigi)
    list(REMOVE_ITEM files gateways/test_cigi.py)
  endif()
  foreach(file ${files})
    string(REGEX REPLACE "/test_(.*)\\.py" ".\\1" name ${file})
    add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
             COMMAND /usr/bin/python3 -m pytest -q -rs -p no:cacheprovider ${file})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT UNDERFOOT_BUILD=${PROJECT_BINARY_DIR}
                         SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in" TIMEOUT 900)
  endforeach()
endif()
