#include "compiler/geo/archive.hpp"

#include <cpl_string.h>
#include <cpl_vsi.h>

#include <algorithm>

#include "compiler/geo/gdal.hpp"

namespace underfoot::gdal {
namespace {

namespace fs = std::filesystem;

bool has_extension(const fs::path& path, std::initializer_list<const char*> extensions) {
  const std::string own = lower_case(path.extension().string());
  return std::find(extensions.begin(), extensions.end(), own) != extensions.end();
}

}  // namespace

bool is_sidecar(const fs::path& path) {
  // macOS keeps each file's attributes in a second one.
  if (path.filename().string().starts_with("._")) return true;
  if (has_extension(path, {".adf"})) return lower_case(path.stem().string()) != "hdr";
  return has_extension(path, {".xml", ".ovr", ".aux", ".rrd", ".msk", ".prj", ".tfw", ".pgw",
                              ".jgw", ".blw", ".wld", ".hdr", ".stx", ".shx", ".dbf", ".cpg"});
}

fs::path holder_of(const fs::path& path) {
  fs::path part;
  for (const fs::path& name : path) {
    part /= name;
    std::error_code ignored;
    if (has_extension(name, {".zip"}) && fs::is_regular_file(part, ignored)) break;
  }
  return part;
}

std::vector<std::string> zip_members(const fs::path& zip) {
  start();
  const CPLStringList names(VSIReadDirRecursive(("/vsizip/" + fs::absolute(zip).string()).c_str()));
  std::vector<std::string> data, documents;
  for (int i = 0; i < names.size(); ++i) {
    const fs::path name = names[i];
    if (!name.has_extension() || is_sidecar(name) || has_extension(name, {".pdf"})) continue;
    (has_extension(name, {".txt", ".csv", ".md", ".html"}) ? documents : data).push_back(name);
  }
  if (data.empty()) data = documents;
  std::sort(data.begin(), data.end());
  return data;
}

std::string unpacked_name(const fs::path& path) {
  std::string name = fs::absolute(path).string();
  if (holder_of(path) != path) return "/vsizip/" + name;
  if (has_extension(path, {".gz"})) return "/vsigzip/" + name;
  if (!has_extension(path, {".zip"})) return name;
  const std::vector<std::string> members = zip_members(path);
  return members.size() == 1 ? "/vsizip/" + name + "/" + members.front() : name;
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
