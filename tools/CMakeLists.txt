find_package(fmt REQUIRED)

underfoot_room(tools)
target_link_libraries(underfoot_tools PUBLIC underfoot_api underfoot_compiler PRIVATE fmt::fmt)
