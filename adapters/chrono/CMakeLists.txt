underfoot_header_adapter(chrono)

if(PROJECT_IS_TOP_LEVEL)
  find_package(Chrono 10 QUIET CONFIG OPTIONAL_COMPONENTS Vehicle)
endif()
if(TARGET Chrono::ChronoModels_vehicle)
  add_executable(chrono_hmmwv example/hmmwv.cpp)
  target_link_libraries(chrono_hmmwv PRIVATE Underfoot::chrono ${CHRONO_TARGETS})
  target_compile_definitions(chrono_hmmwv
    PRIVATE UNDERFOOT_CHRONO_VEHICLE_DATA="${CHRONO_VEHICLE_DATA_DIR}")
elseif(Chrono_FOUND)
  message(STATUS "The Chrono in ${Chrono_DIR} has no vehicle models: chrono_hmmwv is not built")
endif()
