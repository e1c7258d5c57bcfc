#include "adapters/fmu/archive.hpp"

#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <sstream>
#include <utility>
#include <vector>

namespace underfoot::fmu {

ZipArchive::ZipArchive(const std::filesystem::path& file, std::string name)
    : name_(std::move(name)), zip_(zipOpen64(file.c_str(), APPEND_STATUS_CREATE)) {
  check(zip_ != nullptr);
}

ZipArchive::~ZipArchive() {
  if (zip_ != nullptr) zipClose(zip_, nullptr);
}

void ZipArchive::add_text(const std::string& entry, const std::string& text) {
  std::istringstream content(text);
  add(entry, content, true);
}

void ZipArchive::add_file(const std::string& entry, const std::filesystem::path& file,
                          bool deflate) {
  std::ifstream content(file, std::ios::binary);
  add(entry, content, deflate);
  if (!content.eof()) {
    throw std::runtime_error(file.string() + ": cannot be read: " + std::strerror(errno));
  }
}

void ZipArchive::finish() {
  check(zipClose(std::exchange(zip_, nullptr), nullptr) == ZIP_OK);
}

void ZipArchive::add(const std::string& entry, std::istream& content, bool deflate) {
  zip_fileinfo details{};
  details.tmz_date.tm_mday = 1;
  details.tmz_date.tm_year = 1980;
  check(zipOpenNewFileInZip(zip_, entry.c_str(), &details, nullptr, 0, nullptr, 0, nullptr,
                            deflate ? Z_DEFLATED : 0,
                            deflate ? Z_DEFAULT_COMPRESSION : Z_NO_COMPRESSION) == ZIP_OK);
  std::vector<char> block(1 << 16);
  while (content.read(block.data(), std::ssize(block)).gcount() > 0) {
    check(zipWriteInFileInZip(zip_, block.data(), content.gcount()) == ZIP_OK);
  }
  check(zipCloseFileInZip(zip_) == ZIP_OK);
}

void ZipArchive::check(bool succeeded) const {
  if (succeeded) return;
  throw std::runtime_error(name_ + ": cannot be written: " + std::strerror(errno) +
                           "; free some space, or write it elsewhere");
}

std::string read_from_zip(const std::filesystem::path& file, const std::string& name,
                          size_t most_bytes) {
  const auto require = [&](bool holds) {
    if (!holds) throw std::runtime_error(file.string() + ": is a damaged archive; copy it again");
  };
  const std::unique_ptr<void, int (*)(unzFile)> zip(unzOpen64(file.c_str()), unzClose);
  require(zip != nullptr);
  int found = unzGoToFirstFile(zip.get());
  for (; found == UNZ_OK; found = unzGoToNextFile(zip.get())) {
    unz_file_info64 entry{};
    std::array<char, 1024> path{};
    require(unzGetCurrentFileInfo64(zip.get(), &entry, path.data(), path.size() - 1, nullptr, 0,
                                    nullptr, 0) == UNZ_OK);
    if (std::filesystem::path(path.data()).filename() != name) continue;
    require(entry.uncompressed_size <= most_bytes && unzOpenCurrentFile(zip.get()) == UNZ_OK);
    std::string bytes(entry.uncompressed_size, '\0');
    require(unzReadCurrentFile(zip.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
    require(unzCloseCurrentFile(zip.get()) == UNZ_OK);  // This compares the checksum.
    return bytes;
  }
  require(found == UNZ_END_OF_LIST_OF_FILE);
  return "";
}

}  // namespace underfoot::fmu
