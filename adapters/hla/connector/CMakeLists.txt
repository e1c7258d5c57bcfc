# Builds rti1516e.so, which connects underfoot-hla to your RTI. It needs nothing else of Underfoot:
#   cmake -S THIS_FOLDER -B connector -DRTI_HOME=/opt/my-rti && cmake --build connector
cmake_minimum_required(VERSION 3.22)
project(UnderfootConnector CXX)

set(RTI_HOME "$ENV{RTI_HOME}" CACHE PATH "The folder of an IEEE 1516-2010 RTI")
if(NOT RTI_HOME)
  message(FATAL_ERROR "Name the folder of your RTI with -DRTI_HOME=...")
endif()
find_path(RTI_INCLUDE RTI/RTI1516.h PATHS ${RTI_HOME} NO_DEFAULT_PATH
          PATH_SUFFIXES include/rti1516e include/HLA1516E include/ieee1516e api/cpp/HLA_1516-2010 include)
file(GLOB library_folders ${RTI_HOME}/lib ${RTI_HOME}/lib64 ${RTI_HOME}/lib/*)
find_library(RTI_LIBRARY NAMES rti1516e64 rti1516e PATHS ${library_folders} NO_DEFAULT_PATH)
find_library(RTI_TIME_LIBRARY NAMES fedtime1516e64 fedtime1516e PATHS ${library_folders} NO_DEFAULT_PATH)
if(NOT RTI_INCLUDE OR NOT RTI_LIBRARY OR NOT RTI_TIME_LIBRARY)
  # RTI_HOME may be in the environment for an older kind of RTI, which must not stop Underfoot's build.
  set(severity WARNING)
  if(PROJECT_IS_TOP_LEVEL)
    set(severity FATAL_ERROR)
  endif()
  message(${severity} "${RTI_HOME} lacks RTI/RTI1516.h, librti1516e or libfedtime1516e in the usual "
                      "places, so no connector is built; name them with -DRTI_INCLUDE, -DRTI_LIBRARY "
                      "and -DRTI_TIME_LIBRARY")
  return()
endif()

add_library(rti1516e_connector MODULE rti1516e.cpp)
target_include_directories(rti1516e_connector SYSTEM PRIVATE ${RTI_INCLUDE})
# The RTI's two libraries call each other, so both stay linked.
target_link_options(rti1516e_connector PRIVATE LINKER:--no-as-needed)
target_link_libraries(rti1516e_connector PRIVATE ${RTI_LIBRARY} ${RTI_TIME_LIBRARY})
# The standard's headers use auto_ptr and exception specifications, which C++17 removed.
set_target_properties(rti1516e_connector PROPERTIES
  PREFIX "" OUTPUT_NAME rti1516e CXX_STANDARD 14 INSTALL_RPATH_USE_LINK_PATH ON)
