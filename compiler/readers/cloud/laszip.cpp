#include "compiler/readers/cloud/laszip.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "base/error.hpp"
#include "base/os/process.hpp"

namespace underfoot::cloud {
namespace {

constexpr const char* kLaszipName = "liblaszip.so.8";

/// The start of a point as the library holds it, which is the same in all its 3.x releases.
struct DecodedPoint {
  std::array<int32_t, 3> xyz;
  uint16_t intensity;
  uint8_t old_returns, old_class;
  std::array<uint8_t, 6> unused;
  uint8_t flags;  ///< Those of the class are the upper four bits.
  uint8_t point_class, returns;
};

/// One file that is being decoded.
class Decoder {
 public:
  explicit Decoder(const std::filesystem::path& path) : path_(path) {
    if (!laszip_library().is_open()) {
      throw Error(fmt::format(
          "{}: LAZ is decoded by LASzip, which cannot be loaded ({}); install the package "
          "liblaszip8 if your system has it, or run `micromamba create -p FOLDER -c conda-forge "
          "laszip` and set UNDERFOOT_LASZIP to FOLDER/lib/{}",
          path.string(), laszip_library().failure(), kLaszipName));
    }
    void* handle = nullptr;
    check(function<void**>("laszip_create")(&handle));
    handle_ = {handle, [close = function<void*>("laszip_close_reader"),
                        destroy = function<void*>("laszip_destroy")](void* own) {
                 close(own);
                 destroy(own);
               }};
    // In formats 6 to 10 the other values can be passed over, which saves over half of the time.
    constexpr uint32_t kHeightClassAndFlags = 7;
    check(function<void*, uint32_t>("laszip_decompress_selective")(handle, kHeightClassAndFlags));
    int is_compressed = 0;
    check(function<void*, const char*, int*>("laszip_open_reader")(handle, path.string().c_str(),
                                                                   &is_compressed));
    check(function<void*, DecodedPoint**>("laszip_get_point_pointer")(handle, &point_));
    read_ = function<void*>("laszip_read_point");
  }

  const DecodedPoint& next() {
    check(read_(handle_.get()));
    return *point_;
  }

 private:
  template <class... Arguments>
  int32_t (*function(const char* name) const)(Arguments...) {
    void* found = laszip_library().symbol(name);
    if (found == nullptr) {
      throw Error(fmt::format("{}: the LASzip library has no {}; install release 3.1 or later",
                              path_.string(), name));
    }
    return reinterpret_cast<int32_t (*)(Arguments...)>(found);
  }

  void check(int32_t status) const {
    if (status == 0) return;
    char* message = nullptr;
    if (handle_) function<void*, char**>("laszip_get_error")(handle_.get(), &message);
    throw Error(Fault::format, fmt::format("{}: is damaged: LASzip failed ({}); get the file again",
                                           path_.string(), message != nullptr ? message : ""));
  }

  std::filesystem::path path_;
  std::shared_ptr<void> handle_;
  DecodedPoint* point_ = nullptr;
  int32_t (*read_)(void*) = nullptr;
};

}  // namespace

const os::SharedLibrary& laszip_library() {
  static const os::SharedLibrary kLibrary([]() -> std::filesystem::path {
    const char* named = std::getenv("UNDERFOOT_LASZIP");
    if (named != nullptr && *named != '\0') return named;
    const auto own = os::program_path().parent_path().parent_path() / "lib/underfoot" / kLaszipName;
    std::error_code ignored;
    return std::filesystem::exists(own, ignored) ? own : kLaszipName;
  }());
  return kLibrary;
}

void decompress_points(const LasHeader& header, const LasSink& sink) {
  Decoder decoder(header.path);
  std::vector<LasPoint> points;
  for (uint64_t done = 0; done < header.count; done += points.size()) {
    points.resize(std::min<uint64_t>(kLasBatch, header.count - done));
    for (LasPoint& point : points) {
      const DecodedPoint& own = decoder.next();
      point.xyz = own.xyz;
      if (header.format >= 6) {
        point.point_class = own.point_class;
        point.is_withheld = (own.flags >> 4 & 4) != 0;
        point.is_last_return = is_last_return(own.returns & 15, own.returns >> 4);
      } else {
        set_old_class(header, own.old_class, point);
        point.is_last_return = is_last_return(own.old_returns & 7, own.old_returns >> 3 & 7);
      }
    }
    sink(points);
  }
}

}  // namespace underfoot::cloud
