// modelDescription.xml.
#pragma once

#include <string>

#include "adapters/fmu/settings.hpp"

namespace underfoot::fmu {

/// `identifier` is a C identifier, and names the binary. `summary` is any ASCII text.
std::string model_description(const FmuSettings& settings, const std::string& identifier,
                              const std::string& summary);

}  // namespace underfoot::fmu
