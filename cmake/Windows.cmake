# What the cross build for Windows does differently. scripts/windows runs it.

# Windows 10 version 1803 brought timers that are finer than the scheduler's tick.
add_compile_definitions(_WIN32_WINNT=0x0A00 NTDDI_VERSION=0x0A000005)
# Windows aligns the stack to 16 bytes, and GCC may spill an AVX register to it with an instruction
# that needs 32 (GCC bug 54412). The assembler then writes the one that needs none.
add_compile_options(-Wa,-muse-unaligned-vector-move)
# Each binary holds MinGW's libraries, so it needs only Windows' own DLLs.
add_link_options(-static -s)

# Debian has none of these libraries for MinGW. Most can be used from their headers alone, and zstd
# and Highway are compiled here, from Debian's sources.
set(root ${CMAKE_FIND_ROOT_PATH})
include_directories(SYSTEM ${root}/include)

file(GLOB zstd_sources ${root}/zstd/lib/common/*.c ${root}/zstd/lib/decompress/*.c)
add_library(windows_zstd STATIC ${zstd_sources})
target_compile_options(windows_zstd PRIVATE -w -O2 -DZSTD_DISABLE_ASM -DZSTD_TRACE=0)
# Only the compiler packs pages. Here that code is just linked, so it is compiled the quickest way.
file(GLOB zstd_sources ${root}/zstd/lib/compress/*.c)
add_library(windows_zstd_packer OBJECT ${zstd_sources})
target_compile_options(windows_zstd_packer PRIVATE -w -O0 -DZSTD_NO_INLINE -DZSTD_TRACE=0)
target_link_libraries(windows_zstd PRIVATE windows_zstd_packer)
set_target_properties(windows_zstd windows_zstd_packer PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_library(windows_hwy STATIC ${root}/highway/hwy/targets.cc)
target_compile_options(windows_hwy PRIVATE -w -O0)
# No check could run AVX-512's code with that bug in mind. A processor without AVX2 takes the plain
# code, as the sets in between are too old to be worth building.
target_compile_definitions(windows_hwy PUBLIC
  "HWY_BROKEN_TARGETS=(HWY_AVX3|HWY_AVX3_DL|HWY_SSE4|HWY_SSSE3)")

add_library(windows_headers INTERFACE)
target_compile_definitions(windows_headers INTERFACE XXH_INLINE_ALL FMT_HEADER_ONLY)

add_library(PkgConfig::ZSTD ALIAS windows_zstd)
add_library(hwy::hwy ALIAS windows_hwy)
foreach(target PkgConfig::XXHASH fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
  add_library(${target} ALIAS windows_headers)
endforeach()
# find_package() has nothing left to do for them.
foreach(package hwy fmt CLI11 nlohmann_json)
  set(${package}_DIR ${PROJECT_BINARY_DIR}/packages)
  file(CONFIGURE OUTPUT ${${package}_DIR}/${package}Config.cmake CONTENT "")
endforeach()

# Shortens the build, once every target has been made. The runtime stays optimised as on Linux.
# Without that, GCC would call MinGW's sqrt(), which rounds twice and so can give other bits.
function(underfoot_shorten_build)
  underfoot_precompile(underfoot_base array atomic condition_variable deque numbers set span sstream
                       thread unordered_map unordered_set variant vector)
  foreach(library format shm core fmu_contents fmu)
    target_precompile_headers(underfoot_${library} REUSE_FROM underfoot_base)
  endforeach()
  foreach(library base_tools no_dds_link serve)
    underfoot_glue(underfoot_${library})
  endforeach()
  underfoot_precompile(underfoot_cli_base fmt/format.h)
  foreach(library base_tools no_dds_link server server_commands serve)
    target_link_libraries(underfoot_${library} PRIVATE fmt::fmt)
    target_precompile_headers(underfoot_${library} REUSE_FROM underfoot_cli_base)
  endforeach()
endfunction()
cmake_language(DEFER CALL underfoot_shorten_build)

# underfoot_export(TARGET functions...) makes TARGET.dll export just these, and gives it the import
# library TARGET.lib. LLVM writes that in MSVC's own format, which MinGW's linker reads too.
function(underfoot_export target)
  list(JOIN ARGN "\n" functions)
  set(exports ${PROJECT_BINARY_DIR}/${target}.def)
  file(CONFIGURE OUTPUT ${exports} CONTENT "LIBRARY ${target}.dll\nEXPORTS\n${functions}\n")
  target_sources(${target} PRIVATE ${exports})
  set_target_properties(${target} PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
  find_program(UNDERFOOT_DLLTOOL llvm-dlltool REQUIRED)
  add_custom_command(TARGET ${target} POST_BUILD COMMAND
    ${UNDERFOOT_DLLTOOL} -m i386:x86-64 -d ${exports} -l $<TARGET_LINKER_FILE:${target}>)
endfunction()
