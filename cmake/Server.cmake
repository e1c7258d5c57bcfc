# Whether to build underfoot-serve, and its replication between hosts.
#
# A whole build has the server. A runtime-only build must also work where just libunderfoot's own
# libraries are installed, so there each option is on by default only if its libraries are found.

include(CMakeDependentOption)

set(can_serve ${PROJECT_IS_TOP_LEVEL})
set(can_replicate ON)
if(UNDERFOOT_RUNTIME_ONLY AND can_serve AND NOT DEFINED UNDERFOOT_SERVER)
  find_package(CLI11 QUIET)
  find_package(fmt QUIET)
  find_package(nlohmann_json QUIET)
  find_package(ICU QUIET COMPONENTS uc)
  if(NOT (CLI11_FOUND AND fmt_FOUND AND nlohmann_json_FOUND AND ICU_FOUND))
    set(can_serve OFF)
    message(NOTICE "underfoot-serve is left out: install CLI11, fmt, nlohmann-json and ICU, "
                   "and give -DUNDERFOOT_SERVER=ON")
  endif()
endif()
cmake_dependent_option(UNDERFOOT_SERVER "Build underfoot-serve beside the runtime" ${can_serve}
                       UNDERFOOT_RUNTIME_ONLY ON)

if(UNDERFOOT_RUNTIME_ONLY AND UNDERFOOT_SERVER AND NOT DEFINED UNDERFOOT_REPLICATION)
  find_package(CycloneDDS 0.10 QUIET)
  if(NOT CycloneDDS_FOUND)
    set(can_replicate OFF)
    message(NOTICE "--lead and --follow are left out: install Cyclone DDS, "
                   "and give -DUNDERFOOT_REPLICATION=ON")
  endif()
endif()
cmake_dependent_option(UNDERFOOT_REPLICATION "Let servers lead and follow, with Cyclone DDS"
                       ${can_replicate} UNDERFOOT_SERVER OFF)
