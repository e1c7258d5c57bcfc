#include "adapters/fmu/binaries.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "adapters/fmu/archive.hpp"
#include "adapters/fmu/settings.hpp"

namespace underfoot::fmu {
namespace {

constexpr const char* kWindowsBinary = "fmu.dll";
constexpr const char* kWindowsNotice = "fmu-notice.txt";
constexpr size_t kLargestBinary = size_t{256} << 20;

std::string bytes_in(const std::filesystem::path& file) {
  std::error_code failure;
  const uintmax_t size = file_size(file, failure);
  if (failure || size > kLargestBinary) {
    throw std::runtime_error(file.string() + ": " + (failure ? failure.message() : "is too large") +
                             "; --binary takes the zip for Windows, an fmu.dll or an fmu.so");
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw std::runtime_error(file.string() + ": cannot be read; check its permissions");
  }
  return bytes;
}

/// Little-endian, and 0 beyond the end.
uint32_t number_at(const std::string& bytes, size_t at, size_t size) {
  uint32_t number = 0;
  for (size_t k = 0; k < size && at + k < bytes.size(); ++k) {
    number |= uint32_t{static_cast<uint8_t>(bytes[at + k])} << (8 * k);
  }
  return number;
}

/// FMI 2.0 keeps linux64 and win64 for x86-64, and names the others as FMI 3.0 does. Empty for a
/// file of any other kind.
std::string platform_of(const std::string& bytes) {
  if (bytes.starts_with("\177ELF\2\1")) {
    const uint32_t machine = number_at(bytes, 18, 2);
    return machine == 62 ? "linux64" : machine == 183 ? "aarch64-linux" : "";
  }
  // The machine follows the signature "PE\0\0", to which the DOS header points.
  const size_t signature = number_at(bytes, 60, 4);
  const bool is_pe = bytes.starts_with("MZ") && number_at(bytes, signature, 4) == 0x4550;
  return is_pe && number_at(bytes, signature + 4, 2) == 0x8664 ? "win64" : "";
}

FmuBinary read_binary(const std::filesystem::path& file) {
  FmuBinary binary{"", bytes_in(file)};
  if (binary.bytes.starts_with("PK")) {
    binary.bytes = read_from_zip(file, kWindowsBinary, kLargestBinary);
    binary.notice = read_from_zip(file, kWindowsNotice, kLargestBinary);
    if (binary.bytes.empty()) {
      throw std::runtime_error(file.string() + ": holds no fmu.dll; name Underfoot's zip for " +
                               "Windows");
    }
  } else if (const auto notice = file.parent_path() / kWindowsNotice; exists(notice)) {
    binary.notice = bytes_in(notice);
  }
  binary.platform = platform_of(binary.bytes);
  if (binary.platform.empty() || binary.bytes.find("fmi2Instantiate") == std::string::npos) {
    throw std::runtime_error(file.string() + ": is no FMU binary for 64-bit Windows or Linux; " +
                             "--binary takes the zip for Windows, an fmu.dll or an fmu.so");
  }
  if (binary.bytes.find(binary_mark()) == std::string::npos) {
    throw std::runtime_error(file.string() + ": is of another release than this program; build " +
                             "both from the same source");
  }
  return binary;
}

}  // namespace

std::string FmuBinary::description() const {
  // The names of the symbol versions that it needs are among its strings.
  constexpr std::string_view kVersion = "GLIBC_2.";
  long minor = 0;
  for (size_t at = 0; (at = bytes.find(kVersion, at)) != std::string::npos;) {
    at += kVersion.size();
    minor = std::max(minor, std::strtol(&bytes[at], nullptr, 10));
  }
  if (is_for_windows() || minor == 0) return platform;
  return platform + " (glibc 2." + std::to_string(minor) + " or later)";
}

std::vector<FmuBinary> find_binaries(const std::filesystem::path& program,
                                     const std::vector<std::filesystem::path>& named,
                                     std::vector<std::string>& warnings) {
  const auto folder = (program.parent_path() / UNDERFOOT_FMU_FROM_BIN).lexically_normal();
  if (!exists(folder / "fmu.so")) {
    throw std::runtime_error((folder / "fmu.so").string() +
                             ": is missing; install Underfoot again");
  }
  std::vector<FmuBinary> binaries{read_binary(folder / "fmu.so")};
  for (const std::filesystem::path& file : named) {
    FmuBinary binary = read_binary(file);
    std::erase_if(binaries, [&](const FmuBinary& old) { return old.platform == binary.platform; });
    binaries.push_back(std::move(binary));
  }
  if (std::ranges::none_of(binaries, &FmuBinary::is_for_windows) &&
      exists(folder / kWindowsBinary)) {
    try {
      binaries.push_back(read_binary(folder / kWindowsBinary));
    } catch (const std::runtime_error& error) {
      warnings.push_back(std::string("Windows is left out: ") + error.what());
    }
  }
  std::ranges::sort(binaries, {}, &FmuBinary::platform);
  return binaries;
}

}  // namespace underfoot::fmu
