find_package(benchmark REQUIRED)
find_package(fmt REQUIRED)
find_package(embree REQUIRED)
find_package(Bullet REQUIRED)

add_subdirectory(support)

# Each file here is a program. It reaches Underfoot through libunderfoot.so, as a user's does.
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
add_custom_target(benchmarks)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE underfoot_bench_support underfoot_cli)
  target_link_options(bench_${name} PRIVATE LINKER:--as-needed)
  add_dependencies(bench_${name} underfoot_program)
  add_dependencies(benchmarks bench_${name})
endforeach()

# These time the hazard engine itself and write journals, both of which libunderfoot.so hides.
target_link_libraries(bench_hazards PRIVATE underfoot_core)
target_link_libraries(bench_restart PRIVATE underfoot_core)
