#include "compiler/shards/source_files.hpp"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <tbb/parallel_for.h>

#include <atomic>

#include "compiler/geo/archive.hpp"
#include "compiler/readers/input_file.hpp"
#include "compiler/readers/raster/raster_file.hpp"
#include "compiler/readers/raster/sidecars.hpp"
#include "compiler/readers/source_kind.hpp"

namespace underfoot {
namespace {

namespace fs = std::filesystem;

/// Of VRTs within VRTs.
constexpr int kDeepestDataset = 8;

/// The paths and patterns of a layout that GDAL reads, or else the others.
std::vector<fs::path> patterns_of(const Layout& layout, bool for_gdal) {
  std::vector<fs::path> patterns;
  for (const SourceSpec& source : layout.sources) {
    if (!source.course && (kind_of(source).name == "raster") == for_gdal)
      patterns.push_back(source.path);
  }
  if (!for_gdal) return patterns;
  for (const LandCoverSpec& cover : layout.landcover) patterns.push_back(cover.path);
  for (const RiverSpec& river : layout.rivers) patterns.push_back(river.path);
  return patterns;
}

std::vector<fs::path> files_of(const std::vector<fs::path>& patterns) {
  std::vector<fs::path> paths;
  for (const fs::path& pattern : patterns) {
    const fs::path holder = gdal::holder_of(pattern);
    for (const fs::path& path : holder == pattern ? expand_tiles(pattern) : std::vector{holder})
      paths.push_back(path);
  }
  return paths;
}

std::vector<fs::path> named_files(const Layout& layout) {
  std::vector<fs::path> patterns = patterns_of(layout, true);
  for (fs::path& pattern : patterns_of(layout, false)) patterns.push_back(std::move(pattern));
  return files_of(patterns);
}

/// Viewers write overviews and statistics beside a raster that they show. That must not make the
/// shards stale, unless the same file also says what the pixels mean.
bool is_viewers_file(const std::string& path) {
  constexpr size_t kMostBytes = 1 << 20;
  constexpr std::array kMeanings{"<SRS",   "<GeoTransform", "<GCP",      "<NoData",
                                 "<Scale", "<Offset",       "<UnitType", "<ColorTable"};
  if (path.ends_with(".ovr")) return true;
  if (!path.ends_with(".aux.xml") || path.starts_with("/vsi")) return false;
  if (!os::can_read(path)) return true;
  const std::string text = InputFile(path).read_from(0, kMostBytes);
  return std::ranges::none_of(kMeanings,
                              [&](const char* tag) { return text.find(tag) != std::string::npos; });
}

/// It may be a file inside an archive, by GDAL's name for it.
ContentHash hash_of_file(const std::string& path) {
  constexpr size_t kPieceBytes = 1 << 20;
  const std::unique_ptr<VSILFILE, decltype(&VSIFCloseL)> file(VSIFOpenL(path.c_str(), "rb"),
                                                              VSIFCloseL);
  const auto fail = [&] {
    throw Error(Fault::io, path + ": cannot read it: " + errno_text(errno));
  };
  if (!file) fail();
  std::vector<uint8_t> piece(kPieceBytes);
  std::vector<ContentHash> hashes;
  while (const size_t got = VSIFReadL(piece.data(), 1, piece.size(), file.get()))
    hashes.push_back(content_hash_of(piece.data(), got));
  if (VSIFEofL(file.get()) == 0) fail();
  return content_hash_of(hashes.data(), hashes.size() * sizeof(ContentHash));
}

fs::path folder_of_layout(const Layout& layout) {
  // A pattern may have wildcards in its folders, and a path may go through an archive.
  fs::path folder = fs::absolute(layout.file).parent_path();
  for (std::error_code ignored; !fs::is_directory(folder, ignored) && folder.has_relative_path();)
    folder = folder.parent_path();
  return fs::weakly_canonical(folder);
}

}  // namespace

SourceFiles::SourceFiles(const Layout& layout) : folder_(folder_of_layout(layout)) {
  const std::vector<fs::path> named = named_files(layout);
  named_ = hash_of_names(named);
  for (const fs::path& path : named) {
    add(path);
    // Readers look for these by themselves, so one that appears later is a change too.
    const bool is_obj = lower_case(path.extension().string()) == ".obj";
    for (const char* extension : is_obj ? std::array{".mtl", ".MTL"} : std::array{".prj", ".PRJ"})
      add(plain_name(path.string()).replace_extension(extension));
  }
  for (const fs::path& path : files_of(patterns_of(layout, true))) add_dataset(path, 0);
}

SourceFiles::SourceFiles(const Layout& layout, std::span<const uint8_t> bytes)
    : folder_(folder_of_layout(layout)) {
  ByteReader in(bytes);
  named_ = in.get<ContentHash>();
  for (uint32_t left = in.get_count(sizeof(File)); left > 0; --left) {
    const std::string name = in.get_text();
    files_[name] = in.get<File>();
  }
  in.expect_end();
}

SourceFiles::Stamp SourceFiles::stamp_of(const std::string& path) {
  VSIStatBufL status{};
  if (VSIStatL(path.c_str(), &status) != 0 || !VSI_ISREG(status.st_mode)) return {};
  return {status.st_size,        static_cast<int64_t>(status.st_ino),
          status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
          status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

std::string SourceFiles::name_of(const fs::path& path) const {
  if (path.string().starts_with("/vsi")) return path;
  // A link keeps its own name, so that pointing it elsewhere counts as a change.
  std::error_code failed;
  const fs::path folder = fs::weakly_canonical(fs::absolute(path).parent_path(), failed);
  return failed ? fs::absolute(path) : (folder / path.filename()).lexically_relative(folder_);
}

std::string SourceFiles::path_of(const std::string& name) const {
  return name.starts_with('/') ? name : (folder_ / name).lexically_normal().string();
}

ContentHash SourceFiles::hash_of_names(const std::vector<fs::path>& paths) const {
  std::string names;
  for (const fs::path& path : paths) names += name_of(path) + '\0';
  return content_hash_of(names.data(), names.size());
}

void SourceFiles::add(const fs::path& path) {
  const std::string name = name_of(path);
  files_.try_emplace(name, File{stamp_of(path_of(name))});
}

void SourceFiles::add_dataset(const fs::path& path, int depth) {
  if (gdal::is_archive(path) || depth == kDeepestDataset) return;
  add(path.string() + ".aux.xml");
  CPLStringList listed;
  try {
    listed.Assign(GDALGetFileList(gdal::open(path, GDAL_OF_RASTER | GDAL_OF_VECTOR).get()));
  } catch (const Error&) {
    return;  // The file's own reader either knows its format or says what is wrong with it.
  }
  const bool is_vrt = lower_case(path.extension().string()) == ".vrt";
  for (int k = 0; k < listed.size(); ++k) {
    const fs::path part = listed[k];
    // What a packed file holds is covered by its own bytes.
    if (!is_vrt && part.string().starts_with("/vsi")) continue;
    const size_t before = files_.size();
    add(part);
    if (is_vrt && files_.size() > before) add_dataset(part, depth + 1);
  }
}

void SourceFiles::read_contents(Reporter& reporter) {
  std::vector<std::pair<const std::string, File>*> present;
  for (auto& entry : files_) {
    if (entry.second.stamp != Stamp{}) present.push_back(&entry);
  }
  std::atomic<uint64_t> done = 0;
  tbb::parallel_for(size_t{0}, present.size(), [&](size_t k) {
    present[k]->second.content = hash_of_file(path_of(present[k]->first));
    reporter.progress("Hashing the sources", ++done, present.size());
  });
}

std::vector<uint8_t> SourceFiles::encode() const {
  ByteWriter out;
  out.put(named_);
  out.put(static_cast<uint32_t>(files_.size()));
  for (const auto& [name, file] : files_) {
    out.put_text(name);
    out.put(file);
  }
  return out.take();
}

std::vector<Job::File> SourceFiles::contents() const {
  std::vector<Job::File> all;
  for (const auto& [name, file] : files_) {
    if (file.stamp != Stamp{} && !is_viewers_file(path_of(name)))
      all.push_back({fs::path(name).filename(), file.content});
  }
  return all;
}

bool SourceFiles::are_current(const Layout& layout) {
  if (hash_of_names(named_files(layout)) != named_) return false;
  for (auto& [name, file] : files_) {
    const Stamp now = stamp_of(path_of(name));
    if (now == file.stamp) continue;
    if (now == Stamp{} || file.stamp == Stamp{} || now[0] != file.stamp[0] ||
        hash_of_file(path_of(name)) != file.content)
      return false;
    file.stamp = now;
  }
  return true;
}

void SourceFiles::refuse_changes() const {
  for (const auto& [name, file] : files_) {
    if (stamp_of(path_of(name)) == file.stamp || is_viewers_file(path_of(name))) continue;
    throw Error(
        Fault::io,
        path_of(name) + ": changed while it was being compiled; try again once it is written");
  }
}

}  // namespace underfoot
