#include "adapters/fmu/settings.hpp"

#include <fstream>
#include <iomanip>
#include <sstream>
#include <stdexcept>

namespace underfoot::fmu {

std::string settings_text(const FmuSettings& settings) {
  std::ostringstream text;
  text << "guid " << settings.guid << "\nwheels " << settings.wheels << "\nserver "
       << std::quoted(settings.server) << "\nevents " << settings.has_events << '\n';
  return text.str();
}

FmuSettings read_settings(const std::filesystem::path& file) {
  std::ifstream text(file);
  FmuSettings settings;
  std::string label;
  text >> label >> settings.guid >> label >> settings.wheels >> label >>
      std::quoted(settings.server) >> label >> settings.has_events;
  if (!text || settings.wheels == 0 || settings.wheels > kMostWheels) {
    throw std::runtime_error(file.string() +
                             ": is missing or damaged; unpack the whole FMU, or write it again");
  }
  return settings;
}

}  // namespace underfoot::fmu
