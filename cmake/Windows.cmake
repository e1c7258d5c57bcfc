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
file(GLOB zstd_packer ${root}/zstd/lib/compress/*.c)
add_library(windows_zstd STATIC ${zstd_sources} ${zstd_packer})
target_compile_definitions(windows_zstd PRIVATE ZSTD_DISABLE_ASM ZSTD_TRACE=0)
target_compile_options(windows_zstd PRIVATE -w -O2)
# Only the compiler packs pages. Here that code is just linked, so it is compiled the quickest way.
set_source_files_properties(${zstd_packer} PROPERTIES COMPILE_OPTIONS "-O0;-DZSTD_NO_INLINE")

add_library(windows_hwy STATIC ${root}/highway/hwy/targets.cc ${root}/highway/hwy/per_target.cc)
target_compile_options(windows_hwy PRIVATE -w -O0)
# No check could run AVX-512's code with that bug in mind, and SSSE3 is too old to be worth building.
target_compile_definitions(windows_hwy PUBLIC "HWY_BROKEN_TARGETS=(HWY_AVX3|HWY_AVX3_DL|HWY_SSSE3)")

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
