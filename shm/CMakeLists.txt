find_package(Boost CONFIG REQUIRED)

underfoot_library(shm)
target_link_libraries(underfoot_shm PUBLIC underfoot_format PRIVATE Boost::headers Threads::Threads
                                                                    rt ${CMAKE_DL_LIBS})
