#include "adapters/fmu/archive.hpp"

#include <minizip/zip.h>

#include <cerrno>
#include <cstring>
#include <fstream>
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

}  // namespace underfoot::fmu
