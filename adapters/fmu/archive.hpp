// A ZIP file as FMI 2.0 wants it: with no ZIP64, and so under 4 GiB.
#pragma once

#include <filesystem>
#include <istream>
#include <string>

namespace underfoot::fmu {

/// The same entries give the same bytes. Every call throws std::runtime_error on failure.
class ZipArchive {
 public:
  /// `name` stands for the file in messages.
  ZipArchive(const std::filesystem::path& file, std::string name);
  ZipArchive(const ZipArchive&) = delete;
  ZipArchive& operator=(const ZipArchive&) = delete;
  ~ZipArchive();

  void add_text(const std::string& entry, const std::string& text);
  void add_file(const std::string& entry, const std::filesystem::path& file, bool deflate);
  void finish();

 private:
  void add(const std::string& entry, std::istream& content, bool deflate);
  void check(bool succeeded) const;

  std::string name_;
  void* zip_;
};

}  // namespace underfoot::fmu
