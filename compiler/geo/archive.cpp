#include "compiler/geo/archive.hpp"

#include <cpl_string.h>
#include <cpl_vsi.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "compiler/geo/gdal.hpp"

namespace underfoot::gdal {
namespace {

namespace fs = std::filesystem;

bool has_extension(const fs::path& path, std::initializer_list<const char*> extensions) {
  const std::string own = lower_case(path.extension().string());
  return std::find(extensions.begin(), extensions.end(), own) != extensions.end();
}

bool is_tar(const fs::path& path) {
  return has_extension(path, {".tar", ".tgz"}) ||
         (has_extension(path, {".gz"}) && has_extension(path.stem(), {".tar"}));
}

/// GDAL lists the record of a member's attributes as a file, as in "PaxHeaders/dem.tif".
bool is_tar_record(const fs::path& member) {
  return member.parent_path().filename().string().starts_with("PaxHeader");
}

}  // namespace

bool is_sidecar(const fs::path& path) {
  // macOS keeps each file's attributes in a second one.
  if (path.filename().string().starts_with("._")) return true;
  if (has_extension(path, {".adf"})) return lower_case(path.stem().string()) != "hdr";
  return has_extension(path, {".xml", ".ovr", ".aux", ".rrd", ".msk", ".prj", ".tfw", ".pgw",
                              ".jgw", ".blw", ".wld", ".hdr", ".stx", ".shx", ".dbf", ".cpg"});
}

bool is_archive(const fs::path& path) {
  return has_extension(path, {".zip"}) || is_tar(path);
}

fs::path holder_of(const fs::path& path) {
  fs::path part;
  for (const fs::path& name : path) {
    part /= name;
    std::error_code ignored;
    if (is_archive(name) && fs::is_regular_file(part, ignored)) break;
  }
  return part;
}

std::string archive_root(const fs::path& archive) {
  return (is_tar(archive) ? "/vsitar/" : "/vsizip/") + fs::absolute(archive).string();
}

std::vector<std::string> archive_members(const fs::path& archive) {
  start();
  const CPLStringList names(VSIReadDirRecursive(archive_root(archive).c_str()));
  std::vector<std::string> data, documents;
  for (int i = 0; i < names.size(); ++i) {
    const fs::path name = names[i];
    if (!name.has_extension() || is_sidecar(name) || has_extension(name, {".pdf"}) ||
        is_tar_record(name)) {
      continue;
    }
    (has_extension(name, {".txt", ".csv", ".md", ".html"}) ? documents : data).push_back(name);
  }
  if (data.empty()) data = documents;
  std::sort(data.begin(), data.end());
  return data;
}

void check_whole_if_tar(const fs::path& path) {
  if (std::error_code ignored; !is_tar(path) || !fs::is_regular_file(path, ignored)) return;
  start();
  CPLErrorReset();
  const std::string name =
      (has_extension(path, {".tar"}) ? "" : "/vsigzip/") + fs::absolute(path).string();
  VSILFILE* opened = VSIFOpenExL(name.c_str(), "rb", TRUE);
  if (opened == nullptr) fail(path, "cannot be read", "check that `tar -tf` lists it");
  const std::shared_ptr<VSILFILE> file(opened, VSIFCloseL);
  // A tar is made of 512-byte blocks, and the last of them is all zeros.
  using TarBlock = std::array<char, 512>;
  TarBlock last{};
  const vsi_l_offset size = VSIFSeekL(opened, 0, SEEK_END) == 0 ? VSIFTellL(opened) : 0;
  if (size == 0 || size % last.size() != 0 ||
      VSIFSeekL(opened, size - last.size(), SEEK_SET) != 0 ||
      VSIFReadL(last.data(), last.size(), 1, opened) != 1 || last != TarBlock{} ||
      CPLGetLastErrorType() >= CE_Failure) {
    throw Error(Fault::io, path.string() + ": is cut short, damaged or no tar; fetch it again");
  }
}

std::string unpacked_name(const fs::path& path) {
  std::string name = fs::absolute(path).string();
  if (const fs::path holder = holder_of(path); holder != path) {
    return archive_root(holder) + "/" + path.lexically_relative(holder).string();
  }
  if (!is_archive(path)) return has_extension(path, {".gz"}) ? "/vsigzip/" + name : name;
  const std::vector<std::string> members = archive_members(path);
  return members.size() == 1 ? archive_root(path) + "/" + members.front() : name;
}

bool exists(const std::string& name) {
  start();
  VSIStatBufL status;
  return VSIStatExL(name.c_str(), &status, VSI_STAT_EXISTS_FLAG) == 0;
}

LineReader lines_of(const std::string& name, const std::string& shown) {
  start();
  CPLErrorReset();
  VSILFILE* opened = VSIFOpenExL(name.c_str(), "rb", TRUE);
  if (opened == nullptr) fail(shown, "cannot be read", "check the path");
  const std::shared_ptr<VSILFILE> file(opened, VSIFCloseL);
  return {shown, LineReader::Supply([file, shown](char* out, size_t most) {
            CPLErrorReset();
            const size_t got = VSIFReadL(out, 1, most, file.get());
            if (CPLGetLastErrorType() >= CE_Failure) fail(shown, "is damaged", "fetch it again");
            return got;
          })};
}

}  // namespace underfoot::gdal
