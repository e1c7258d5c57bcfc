# underfoot_embed_data(TARGET) gives TARGET the function data_files(): the TOML files under data/.
function(underfoot_embed_data target)
  set(folder ${PROJECT_SOURCE_DIR}/data)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.toml)
  set(entries "")
  foreach(name ${names})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
    file(READ ${folder}/${name} text)
    string(APPEND entries "    {\"${name}\", R\"data(${text})data\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT data_files.cpp @ONLY CONTENT [[
#include "compiler/readers/data_files.hpp"

const std::map<std::string_view, std::string_view>& underfoot::data_files() {
  static const std::map<std::string_view, std::string_view> kFiles{
@entries@  };
  return kFiles;
}
]])
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/data_files.cpp)
endfunction()
