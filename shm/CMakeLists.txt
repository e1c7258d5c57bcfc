# Only headers are needed, and a cross build does not find the package file that names them.
find_path(BOOST_INCLUDE boost/interprocess/mapped_region.hpp REQUIRED)

underfoot_library(shm)
target_link_libraries(underfoot_shm PUBLIC underfoot_format PRIVATE Threads::Threads rt ${CMAKE_DL_LIBS})
target_include_directories(underfoot_shm SYSTEM PRIVATE ${BOOST_INCLUDE})
