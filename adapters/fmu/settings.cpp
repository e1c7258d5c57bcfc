#include "adapters/fmu/settings.hpp"

#include <fstream>
#include <iomanip>
#include <sstream>
#include <stdexcept>

namespace underfoot::fmu {

const char* binary_mark() {
  return "underfoot-fmu/" UNDERFOOT_VERSION "/2;";
}

std::string settings_text(const FmuSettings& settings) {
  std::ostringstream text;
  text << "guid " << settings.guid << "\nwheels " << settings.wheels << "\nserver "
       << std::quoted(settings.server) << "\nevents " << settings.has_events << "\ncontact "
       << settings.has_contact << "\nsoil " << settings.has_soil << "\nbinary " << binary_mark()
       << '\n';
  return text.str();
}

FmuSettings read_settings(const std::filesystem::path& file) {
  std::ifstream text(file);
  FmuSettings settings;
  std::string label, mark;
  text >> label >> settings.guid >> label >> settings.wheels >> label >>
      std::quoted(settings.server) >> label >> settings.has_events >> label >>
      settings.has_contact >> label >> settings.has_soil >> label >> mark;
  // A compiler may take a constant apart to compare with it, and it has to stay in one piece.
  const char* volatile own_mark = binary_mark();
  if (!text || settings.wheels == 0 || settings.wheels > kMostWheels || mark != own_mark) {
    throw std::runtime_error(file.string() +
                             ": is missing or damaged; unpack the whole FMU, or write it again");
  }
  return settings;
}

}  // namespace underfoot::fmu
