find_package(GDAL CONFIG REQUIRED)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(TinyGLTF REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
find_package(draco REQUIRED)
find_library(TINYOBJLOADER_DOUBLE tinyobjloader_double REQUIRED)
find_library(MESHOPTIMIZER meshoptimizer REQUIRED)

underfoot_library(compiler EXCLUDE "^readers/openflight/")
target_link_libraries(underfoot_compiler
  PUBLIC underfoot_base_tools underfoot_format underfoot_api GDAL::GDAL TBB::tbb fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json Boost::headers ICU::uc TinyGLTF::TinyGLTF
          pugixml::pugixml ZLIB::ZLIB draco::draco ${MESHOPTIMIZER} ${TINYOBJLOADER_DOUBLE})
underfoot_precompile(underfoot_compiler fmt/format.h tbb/enumerable_thread_specific.h tbb/parallel_for.h)

include(${PROJECT_SOURCE_DIR}/cmake/DataFiles.cmake)
underfoot_embed_data(underfoot_compiler)

add_subdirectory(readers/openflight)
