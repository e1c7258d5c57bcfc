// ZIP files. They are written as FMI 2.0 wants them: with no ZIP64, and so under 4 GiB.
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

/// The first entry with this file name, in any folder; empty if there is none. Throws
/// std::runtime_error if the archive is damaged, or the entry has more than `most_bytes`.
std::string read_from_zip(const std::filesystem::path& file, const std::string& name,
                          size_t most_bytes);

}  // namespace underfoot::fmu
