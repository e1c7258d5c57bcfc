// The licences of what an FMU carries.
#pragma once

#include <optional>
#include <string>

namespace underfoot::fmu {

/// Underfoot's own.
std::string own_licence();

/// The copyright file of the Debian package that has a library such as "libzstd.so.1", and then
/// each common licence that it refers to. Empty if the system has no such file.
std::optional<std::string> notice_of(const std::string& library);

}  // namespace underfoot::fmu
