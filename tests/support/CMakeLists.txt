underfoot_library(test_support)
target_link_libraries(underfoot_test_support PUBLIC underfoot_format GTest::gmock)
target_include_directories(underfoot_test_support PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include)
set_source_files_properties(files.cpp PROPERTIES
  COMPILE_DEFINITIONS UNDERFOOT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_source_files_properties(program.cpp PROPERTIES
  COMPILE_DEFINITIONS UNDERFOOT_PROGRAM="${PROJECT_BINARY_DIR}/bin/underfoot")
