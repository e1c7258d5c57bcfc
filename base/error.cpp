#include "base/error.hpp"

#include <array>
#include <filesystem>
#include <new>

namespace underfoot {

Failure current_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return {error.fault(), error.what()};
  } catch (const std::bad_alloc&) {
    return {Fault::memory, "out of memory"};
  } catch (const std::filesystem::filesystem_error& error) {
    // Windows keeps paths in UTF-16, so there a path that is given as bytes has to be converted.
    if (error.code() != std::errc::illegal_byte_sequence) return {Fault::internal, error.what()};
    return {Fault::argument, "a path is not valid UTF-8; convert it from the system's code page"};
  } catch (const std::exception& error) {
    return {Fault::internal, error.what()};
  } catch (...) {
    return {Fault::internal, "an unknown failure"};
  }
}

std::string size_text(unsigned long long bytes) {
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB"};
  if (bytes < 1024) return std::to_string(bytes) + " bytes";
  size_t unit = 0;
  double value = static_cast<double>(bytes) / 1024;
  for (; value >= 1024 && unit + 1 < kUnits.size(); ++unit) value /= 1024;
  const auto tenths = static_cast<unsigned long long>(value * 10 + 0.49);
  const std::string fraction = tenths % 10 == 0 ? "" : "." + std::to_string(tenths % 10);
  return std::to_string(tenths / 10) + fraction + " " + kUnits[unit];
}

}  // namespace underfoot
