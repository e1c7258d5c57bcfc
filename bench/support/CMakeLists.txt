underfoot_library(bench_support)
target_link_libraries(underfoot_bench_support
  PUBLIC Underfoot::underfoot underfoot_test_support benchmark::benchmark fmt::fmt embree
  PRIVATE ${BULLET_COLLISION_LIBRARY} ${BULLET_MATH_LIBRARY})
target_include_directories(underfoot_bench_support SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
