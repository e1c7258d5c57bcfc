#include "runtime/soil/rut_geotiff.hpp"

#include <charconv>
#include <set>

#include "base/os/replacing_file.hpp"
#include "format/bytes.hpp"

namespace underfoot {

namespace {

constexpr int64_t kTiffBlockSide = 256;
/// Each block has an entry in two tables, whether it has ruts or not. At 2 cm this is 21 km square.
constexpr int64_t kMostTiffBlocks = 1 << 24;
using TiffBlock = std::vector<float>;

/// The nodes from (i0, j0) to (i1, j1), both included.
struct NodeRect {
  int64_t i0 = INT64_MAX, j0 = INT64_MAX, i1 = INT64_MIN, j1 = INT64_MIN;

  static NodeRect of(RutKey key) {
    const int64_t i = int64_t{key.column()} * kRutTileCells, j = int64_t{key.row()} * kRutTileCells;
    return {i, j, i + kRutTileCells - 1, j + kRutTileCells - 1};
  }
  bool is_empty() const { return i1 < i0 || j1 < j0; }
  NodeRect clipped(const NodeRect& r) const {
    return {std::max(i0, r.i0), std::max(j0, r.j0), std::min(i1, r.i1), std::min(j1, r.j1)};
  }
  NodeRect joined(const NodeRect& r) const {
    return {std::min(i0, r.i0), std::min(j0, r.j0), std::max(i1, r.i1), std::max(j1, r.j1)};
  }
};

NodeRect nodes_to_export(const RutLog& ruts, const RutGrid& grid,
                         const std::optional<Box>& bounds) {
  NodeRect nodes;
  if (!bounds) {
    ruts.for_each_tile([&](RutKey key) { nodes = nodes.joined(NodeRect::of(key)); });
    if (nodes.is_empty())
      throw Error("there are no ruts; give bounds to get a raster all the same");
    return nodes;
  }
  const Point low = grid.nodes(bounds->xmin, bounds->ymin);
  const Point high = grid.nodes(bounds->xmax, bounds->ymax);
  if (RutGrid::holds(low) && RutGrid::holds(high)) {
    constexpr double kRounding = 1e-4;
    nodes = {std::llround(std::ceil(low.x - kRounding)), std::llround(std::ceil(low.y - kRounding)),
             static_cast<int64_t>(high.x + kRounding), static_cast<int64_t>(high.y + kRounding)};
  }
  if (nodes.is_empty()) {
    throw Error(
        "the bounds hold no node of the soil; give xmin, ymin, xmax, ymax in the "
        "database's coordinates");
  }
  return nodes;
}

/// Rows run from the north, as an image's do.
TiffBlock depths_in(const RutLog& ruts, const NodeRect& block, const NodeRect& image) {
  TiffBlock depths(kTiffBlockSide * kTiffBlockSide);
  const NodeRect wanted = block.clipped(image);
  const RutKey first = RutGrid::tile_of(wanted.i0, wanted.j0);
  const RutKey last = RutGrid::tile_of(wanted.i1, wanted.j1);
  for (uint32_t row = first.row(); row <= last.row(); ++row) {
    for (uint32_t column = first.column(); column <= last.column(); ++column) {
      const std::vector<uint8_t> record = ruts.record_of(RutKey::of(column, row));
      if (record.empty()) continue;
      const RutDepths units = RutRecordView{{}, record}.depths();
      const NodeRect tile = NodeRect::of(RutKey::of(column, row)), part = tile.clipped(wanted);
      for (int64_t j = part.j0; j <= part.j1; ++j) {
        for (int64_t i = part.i0; i <= part.i1; ++i) {
          depths[(block.j1 - j) * kTiffBlockSide + i - block.i0] =
              static_cast<float>(units[(j - tile.j0) * kRutTileSide + i - tile.i0]) * kRutUnit;
        }
      }
    }
  }
  return depths;
}

/// TIFF's PackBits, in which a count from 0 is of literal bytes and one below 0 of a repeated byte.
/// Only the zeros between ruts are worth repeating.
std::vector<uint8_t> pack_bits(const TiffBlock& depths) {
  constexpr size_t kMostInRun = 32;
  ByteWriter out;
  for (size_t at = 0, end = 0; at < depths.size(); at = end) {
    const bool is_zero = depths[at] == 0;
    do {
      ++end;
    } while (end - at < kMostInRun && end % kTiffBlockSide != 0 && (depths[end] == 0) == is_zero);
    const auto bytes = static_cast<int>((end - at) * sizeof(float));
    out.put(static_cast<int8_t>(is_zero ? 1 - bytes : bytes - 1));
    out.put_bytes(&depths[at], is_zero ? 1 : bytes);
  }
  return out.take();
}

/// The image file directory. Tags must be added in rising order.
class TiffDirectory {
 public:
  explicit TiffDirectory(ReplacingFile& file) : file_(file) {}

  template <class Value>
  void add(uint16_t tag, const std::vector<Value>& values) {
    // TIFF's types ASCII, SHORT, LONG, DOUBLE and LONG8.
    constexpr uint16_t kType = sizeof(Value) < 8                 ? sizeof(Value) / 2 + 2
                               : std::is_floating_point_v<Value> ? 12
                                                                 : 16;
    const size_t bytes = values.size() * sizeof(Value);
    uint64_t value = 0;
    if (bytes <= sizeof value) {
      std::memcpy(&value, values.data(), bytes);
    } else {
      value = append_aligned(values.data(), bytes);
    }
    entries_.put(std::array{tag, kType});
    entries_.put(std::array<uint64_t, 2>{values.size(), value});
    ++count_;
  }
  void add(uint16_t tag, uint16_t value) { add(tag, std::vector{value}); }

  void finish() {
    entries_.put(uint64_t{0});
    const std::vector<uint8_t> entries = entries_.take();
    const uint64_t start = append_aligned(&count_, sizeof count_);
    file_.append(entries.data(), entries.size());
    file_.write_at(8, &start, sizeof start);
  }

 private:
  uint64_t append_aligned(const void* data, size_t bytes) {
    const uint64_t start = (file_.size() + 7) / 8 * 8;
    file_.write_at(start, data, bytes);
    return start;
  }

  ReplacingFile& file_;
  ByteWriter entries_;
  uint64_t count_ = 0;
};

/// A CRS with no EPSG code goes into the citation as WKT, where GDAL and ArcGIS look for it.
void add_geo_keys(const std::string& crs, TiffDirectory& directory) {
  constexpr uint16_t kModelType = 1024, kRasterType = 1025, kProjection = 3072, kCitation = 3073;
  constexpr uint16_t kGeoKeysTag = 34735, kGeoTextTag = 34737, kUserDefined = 32767;
  if (crs.empty()) return;
  uint16_t code = 0;
  if (crs.starts_with("EPSG:")) std::from_chars(crs.data() + 5, crs.data() + crs.size(), code);
  if (code != 0 && code < kUserDefined) {
    return directory.add(kGeoKeysTag, std::vector<uint16_t>{1, 1, 0, 3, kModelType, 0, 1, 1,  //
                                                            kRasterType, 0, 1, 1,             //
                                                            kProjection, 0, 1, code});
  }
  const std::string text = "ESRI PE String = " + crs + "|";
  directory.add(kGeoKeysTag, std::vector<uint16_t>{1, 1, 0, 3, kModelType, 0, 1, kUserDefined,  //
                                                   kRasterType, 0, 1, 1, kCitation, kGeoTextTag,
                                                   static_cast<uint16_t>(text.size()), 0});
  directory.add(kGeoTextTag, std::vector<char>(text.c_str(), text.c_str() + text.size() + 1));
}

}  // namespace

void write_rut_geotiff(const RutLog& ruts, const RutGrid& grid, const std::string& crs,
                       const std::optional<Box>& bounds, const std::filesystem::path& path) {
  const NodeRect image = nodes_to_export(ruts, grid, bounds);
  const int64_t across = (image.i1 - image.i0) / kTiffBlockSide + 1;
  const int64_t down = (image.j1 - image.j0) / kTiffBlockSide + 1;
  if (across * down > kMostTiffBlocks || std::max(across, down) * kTiffBlockSide > INT32_MAX) {
    throw Error(Fault::limit, path.string() + ": would have more than 2^40 pixels; give bounds");
  }
  std::set<int64_t> with_ruts;
  ruts.for_each_tile([&](RutKey key) {
    const NodeRect part = NodeRect::of(key).clipped(image);
    if (part.is_empty()) return;
    for (const int64_t j : {part.j0, part.j1}) {
      for (const int64_t i : {part.i0, part.i1}) {
        with_ruts.insert((image.j1 - j) / kTiffBlockSide * across +
                         (i - image.i0) / kTiffBlockSide);
      }
    }
  });

  ReplacingFile file(path);
  file.append(std::string_view("II+\0\x08\0\0\0\0\0\0\0\0\0\0\0", 16));
  // Every block without ruts points to this one, which readers of any kind then decode as zeros.
  const std::vector<uint8_t> flat = pack_bits(TiffBlock(kTiffBlockSide * kTiffBlockSide));
  std::vector<uint64_t> offsets(across * down, file.size());
  std::vector<uint32_t> sizes(across * down, flat.size());
  file.append(flat.data(), flat.size());
  for (const int64_t block : with_ruts) {
    const int64_t west = image.i0 + block % across * kTiffBlockSide;
    const int64_t north = image.j1 - block / across * kTiffBlockSide;
    const std::vector<uint8_t> packed = pack_bits(depths_in(
        ruts, {west, north - kTiffBlockSide + 1, west + kTiffBlockSide - 1, north}, image));
    offsets[block] = file.size(), sizes[block] = packed.size();
    file.append(packed.data(), packed.size());
  }

  const Point corner =
      grid.metres(static_cast<double>(image.i0) - 0.5, static_cast<double>(image.j1) + 0.5);
  TiffDirectory directory(file);
  directory.add(256, std::vector{static_cast<uint32_t>(image.i1 - image.i0 + 1)});  // Width.
  directory.add(257, std::vector{static_cast<uint32_t>(image.j1 - image.j0 + 1)});  // Height.
  directory.add(258, 32);              // Bits in a sample.
  directory.add(259, 32773);           // PackBits.
  directory.add(262, 1);               // Black is zero.
  directory.add(277, 1);               // Samples in a pixel.
  directory.add(322, kTiffBlockSide);  // A block's width.
  directory.add(323, kTiffBlockSide);  // Its height.
  directory.add(324, offsets);
  directory.add(325, sizes);
  directory.add(339, 3);                                                      // Floating point.
  directory.add(33550, std::vector{grid.spacing, grid.spacing, 0.0});         // A pixel's size.
  directory.add(33922, std::vector{0.0, 0.0, 0.0, corner.x, corner.y, 0.0});  // The tie point.
  add_geo_keys(crs, directory);
  directory.finish();
  file.commit();
}

}  // namespace underfoot
