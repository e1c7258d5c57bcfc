#include "compiler/readers/cloud/las_file.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <vector>

#include "base/error.hpp"
#include "compiler/readers/cloud/laszip.hpp"
#include "compiler/readers/input_file.hpp"

namespace underfoot::cloud {
namespace {

constexpr size_t kOldHeaderBytes = 227, kNewHeaderBytes = 375;
constexpr std::array<uint32_t, 11> kLeastRecordBytes{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
constexpr uint32_t kMostRecords = 1 << 16;
constexpr uint64_t kLongestProjection = 1 << 20;

template <class Number>
Number number_at(const std::string& bytes, size_t offset) {
  Number number;
  std::memcpy(&number, bytes.data() + offset, sizeof(number));
  return number;
}

class HeaderReader {
 public:
  explicit HeaderReader(const std::filesystem::path& path)
      : file_(path), bytes_(file_.read_from(0, kNewHeaderBytes)) {
    header_.path = path;
    header_.file_bytes = file_.size();
  }

  LasHeader read() {
    read_form();
    read_coordinates();
    const uint16_t header_bytes = number_at<uint16_t>(bytes_, 94);
    read_records<uint16_t>(header_bytes, header_.points_start, number_at<uint32_t>(bytes_, 100));
    uint64_t points_end = file_.size();
    if (const uint32_t count = is_new_ ? number_at<uint32_t>(bytes_, 243) : 0; count > 0) {
      points_end = number_at<uint64_t>(bytes_, 235);
      if (points_end >= file_.size()) refuse_as_short();
      if (points_end < header_.points_start) refuse_as_damaged("its last records have no place");
      read_records<uint64_t>(points_end, file_.size(), count);
    }
    header_.is_compressed ? check_chunk_table() : check_count(points_end - header_.points_start);
    return std::move(header_);
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(Fault::format, header_.path.string() + ": " + cause);
  }
  [[noreturn]] void refuse_as_damaged(const std::string& cause) const {
    refuse("is damaged: " + cause + "; get the file again");
  }
  [[noreturn]] void refuse_as_short(const std::string& detail = "") const {
    refuse(fmt::format("is cut short, at {} bytes{}; get the whole file", file_.size(), detail));
  }

  void read_form() {
    if (!bytes_.starts_with("LASF")) {
      refuse(bytes_.empty() ? "is empty; get the whole file"
                            : "is no LAS or LAZ file, as it does not begin with \"LASF\"; check "
                              "that it is whole and unpacked, or export it as LAS");
    }
    if (bytes_.size() < kOldHeaderBytes) refuse_as_short();
    const int major = number_at<uint8_t>(bytes_, 24);
    header_.minor_version = number_at<uint8_t>(bytes_, 25);
    if (major != 1 || header_.minor_version > 4) {
      refuse(fmt::format("is LAS {}.{}, and only 1.0 to 1.4 are read; export it as 1.4", major,
                         header_.minor_version));
    }
    is_new_ = header_.minor_version == 4;
    const uint16_t header_bytes = number_at<uint16_t>(bytes_, 94);
    header_.points_start = number_at<uint32_t>(bytes_, 96);
    if (header_bytes < (is_new_ ? kNewHeaderBytes : kOldHeaderBytes) ||
        header_.points_start < header_bytes)
      refuse_as_damaged("its header is too short for its version, or overlaps its points");
    if (header_.points_start > file_.size()) refuse_as_short();

    const uint8_t format = number_at<uint8_t>(bytes_, 104);
    header_.is_compressed = (format & 0xC0) != 0;
    header_.format = format & 0x3F;
    header_.record_bytes = number_at<uint16_t>(bytes_, 105);
    if (header_.format >= std::ssize(kLeastRecordBytes))
      refuse_as_damaged(fmt::format("there is no point format {}", header_.format));
    if (header_.record_bytes < kLeastRecordBytes[header_.format]) {
      refuse_as_damaged(fmt::format("points of format {} do not fit in {} bytes", header_.format,
                                    header_.record_bytes));
    }
    header_.count = is_new_ ? number_at<uint64_t>(bytes_, 247) : 0;
    if (header_.count == 0) header_.count = number_at<uint32_t>(bytes_, 107);
    header_.projection.prefers_wkt = (number_at<uint16_t>(bytes_, 6) & 16) != 0;
  }

  void read_coordinates() {
    std::array<double, 12> numbers{};
    std::memcpy(numbers.data(), bytes_.data() + 131, sizeof(numbers));
    for (size_t axis = 0; axis < 3; ++axis) {
      header_.scale[axis] = numbers[axis], header_.offset[axis] = numbers[3 + axis];
      if (!std::isnormal(header_.scale[axis]) || !std::isfinite(header_.offset[axis]))
        refuse_as_damaged("a scale is zero, or a scale or an offset is no number");
    }
    header_.high = {numbers[6], numbers[8], numbers[10]};
    header_.low = {numbers[7], numbers[9], numbers[11]};
  }

  /// The records before the points have a `Length` of 16 bits, and those after them of 64.
  template <class Length>
  void read_records(uint64_t at, uint64_t end, uint32_t count) {
    constexpr size_t kHeadBytes = 52 + sizeof(Length);
    constexpr bool kAreLast = sizeof(Length) == sizeof(uint64_t);
    if (count > kMostRecords) refuse_as_damaged(fmt::format("it counts {} records", count));
    for (uint32_t k = 0; k < count; ++k) {
      // Some writers count a record that they have left out.
      if (!kAreLast && end - at < kHeadBytes) return;
      if (end - at < kHeadBytes) refuse_as_short();
      const std::string head = file_.read_from(at, kHeadBytes);
      const uint64_t length = number_at<Length>(head, 20);
      at += kHeadBytes;
      if (length > end - at)
        kAreLast ? refuse_as_short() : refuse_as_damaged("a record runs into its points");
      const std::string user = head.substr(2, std::min<size_t>(16, head.find('\0', 2) - 2));
      if (std::string* kept = place_for(user, number_at<uint16_t>(head, 18)))
        *kept = file_.read_from(at, std::min(length, kLongestProjection));
      at += length;
    }
  }

  std::string* place_for(const std::string& user, uint16_t record) {
    if (user == "laszip encoded" && record == 22204) return &compression_;
    if (user != "LASF_Projection") return nullptr;
    ProjectionRecords& own = header_.projection;
    return record == 2112    ? &own.wkt
           : record == 34735 ? &own.keys
           : record == 34736 ? &own.key_numbers
           : record == 34737 ? &own.key_text
                             : nullptr;
  }

  void check_count(uint64_t room) const {
    const uint64_t whole = room / header_.record_bytes;
    if (whole < header_.count)
      refuse_as_short(fmt::format(", with {} of its {} points", whole, header_.count));
    if (whole > header_.count && (header_.count == 0 || ends_with_a_point(room))) {
      refuse(fmt::format(
          "has room for {} points, but its header counts {}; repair that with lasinfo -repair",
          whole, header_.count == 0 ? "none" : std::to_string(header_.count)));
    }
  }

  /// Waveforms, or a writer's padding of zeros, may follow the points instead.
  bool ends_with_a_point(uint64_t room) const {
    constexpr uint16_t kHoldsWaveforms = 2;
    if ((number_at<uint16_t>(bytes_, 6) & kHoldsWaveforms) != 0 || room % header_.record_bytes != 0)
      return false;
    const std::string last =
        file_.read_from(header_.points_start + room - header_.record_bytes, header_.record_bytes);
    return last.find_first_not_of('\0') != std::string::npos;
  }

  /// The table follows the last point, so it shows at once whether the file is whole.
  void check_chunk_table() const {
    constexpr uint16_t kInOnePiece = 1;
    if (compression_.size() < 2) refuse_as_damaged("it does not say how it is compressed");
    if (header_.count == 0 || number_at<uint16_t>(compression_, 0) == kInOnePiece) return;
    const auto word_at = [&](uint64_t at) {
      if (at > file_.size() - sizeof(uint64_t)) refuse_as_short();
      return number_at<uint64_t>(file_.read_from(at, sizeof(uint64_t)), 0);
    };
    uint64_t table = word_at(header_.points_start);
    // A writer that could not go back has put the table's place at the very end.
    if (table == UINT64_MAX) table = word_at(file_.size() - sizeof(uint64_t));
    if (table == header_.points_start) refuse("was never finished by its writer; make it again");
    const uint64_t chunks = word_at(table) >> 32;
    if (table < header_.points_start || chunks > (table - header_.points_start))
      refuse_as_damaged("its table of chunks is wrong");
  }

  InputFile file_;
  std::string bytes_, compression_;
  bool is_new_ = false;
  LasHeader header_;
};

LasPoint decode_point(const LasHeader& header, const char* record) {
  LasPoint point{};
  std::memcpy(point.xyz.data(), record, sizeof(point.xyz));
  const auto returns = static_cast<uint8_t>(record[14]), flags = static_cast<uint8_t>(record[15]);
  if (header.format >= 6) {
    point.point_class = static_cast<uint8_t>(record[16]);
    point.is_withheld = (flags & 4) != 0;
    point.is_last_return = is_last_return(returns & 15, returns >> 4);
  } else {
    set_old_class(header, flags, point);
    point.is_last_return = is_last_return(returns & 7, returns >> 3 & 7);
  }
  return point;
}

}  // namespace

LasHeader read_las_header(const std::filesystem::path& path) {
  return HeaderReader(path).read();
}

void read_las_points(const LasHeader& header, const LasSink& sink) {
  const InputFile file(header.path);
  if (file.size() != header.file_bytes) {
    throw Error(Fault::io,
                header.path.string() + ": changed while in use; try again once it is written");
  }
  if (header.is_compressed) return decompress_points(header, sink);
  const size_t batch = std::max<size_t>(1, kLasBatch * 32 / header.record_bytes);
  std::vector<char> records;
  std::vector<LasPoint> points;
  for (uint64_t done = 0; done < header.count; done += points.size()) {
    points.resize(std::min<uint64_t>(batch, header.count - done));
    records.resize(points.size() * header.record_bytes);
    file.read(header.points_start + done * header.record_bytes, records.data(), records.size());
    for (size_t k = 0; k < points.size(); ++k)
      points[k] = decode_point(header, &records[k * header.record_bytes]);
    sink(points);
  }
}

}  // namespace underfoot::cloud
