#include "compiler/readers/openflight/records.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "base/error.hpp"
#include "compiler/readers/openflight/opcodes.hpp"

namespace underfoot::openflight {
namespace {

/// A record's opcode and length. Offsets of fields count them, as the standard's do.
constexpr size_t kHead = 4;
constexpr size_t kLongestBody = 65528;
constexpr uint64_t kAnyNumber = UINT64_MAX;

class Rewriter {
 public:
  Rewriter(std::string_view bytes, const std::string& file) : bytes_(bytes), file_(file) {}

  Records run() {
    if (bytes_.size() < kHead || big_endian_at<Opcode>(bytes_, 0) != Opcode::header) {
      throw Error(Fault::format, file_ + ": it is not an OpenFlight file; check the path");
    }
    next();
    add_header();
    while (next()) add_record();
    if (!room_.empty()) fail("the file ends inside a node");
    close_instance();
    put(Opcode::pop);
    return std::move(out_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause,
                         const char* way_out = "copy or export it again") const {
    throw Error(Fault::format, fmt::format("{}: byte {}: {}; {}", file_, start_, cause, way_out));
  }

  /// Reads a record with its continuations. False at the end, or where only zeros are left.
  bool next() {
    start_ = end_;
    if (bytes_.find_first_not_of('\0', end_) == std::string_view::npos) return false;
    record_ = take();
    opcode_ = big_endian_at<Opcode>(record_, 0);
    while (bytes_.substr(end_).starts_with(big_endian(Opcode::continuation))) {
      record_ += take().substr(kHead);
    }
    return true;
  }

  std::string_view take() {
    std::string_view rest = bytes_.substr(end_);
    // Some versions of Creator write the last pop little-endian.
    if (rest == std::string_view("\x0B\0\4\0", kHead)) rest = {"\0\x0B\0\4", kHead};
    const size_t size = rest.size() < kHead ? SIZE_MAX : big_endian_at<uint16_t>(rest, 2);
    if (size > rest.size()) fail("the file ends inside a record");
    if (size < kHead) fail(fmt::format("a record claims to be {} bytes long", size));
    end_ += size;
    return rest.substr(0, size);
  }

  void need(uint64_t size) const {
    if (record_.size() >= size) return;
    fail(fmt::format("a record of type {} is too short", static_cast<int>(opcode_)));
  }

  template <class Value>
  Value field(size_t offset) const {
    need(offset + sizeof(Value));
    return big_endian_at<Value>(record_, offset);
  }

  void put(Opcode opcode, std::string_view body = {}) {
    const bool continues = is_one_of(opcode, Opcode::vertex_pool, Opcode::mesh_primitive);
    do {
      const std::string_view piece = body.substr(0, kLongestBody);
      out_.bytes += big_endian(std::exchange(opcode, Opcode::continuation));
      out_.bytes += big_endian(static_cast<uint16_t>(kHead + piece.size()));
      out_.bytes += piece;
      body.remove_prefix(piece.size());
    } while (continues && !body.empty());
  }
  void keep() { put(opcode_, std::string_view(record_).substr(kHead)); }
  void put_group(std::string name) {
    name.resize(40);
    put(Opcode::group, name);
  }

  void add_header() {
    constexpr std::array<double, 9> kUnits{1, 1000, 0, 0, 0.3048, 0.0254, 0, 0, 1852};
    const auto unit = field<uint8_t>(62);
    out_.units = unit < kUnits.size() ? kUnits[unit] : 0;
    const int32_t projection = record_.size() >= 96 ? field<int32_t>(92) : 0;
    if (projection == 5 || projection == 6) {
      fail("its coordinates are geodetic or geocentric", "export it as flat earth or UTM");
    }
    keep();
    // OpenSceneGraph needs colours, and stops at the first pop to the top level.
    put(Opcode::colour_palette, std::string(128 + 1024 * 4, '\0'));
    put(Opcode::push);
  }

  void add_record() {
    using enum Opcode;
    if (is_node(opcode_) || is_one_of(opcode_, push, pop)) close_instance();
    if (is_node(opcode_)) return add_node();
    switch (opcode_) {
      case push:
        if (room_.size() >= kMaxNodeDepth) {
          fail(fmt::format("nodes nest deeper than the limit of {}", kMaxNodeDepth), "flatten it");
        }
        room_.push_back(std::exchange(room_in_node_, kAnyNumber));
        return keep();
      case pop:
        if (room_.empty()) fail("a level ends that never began");
        room_.pop_back();
        room_in_node_ = kAnyNumber;
        return keep();
      case push_extension:
        return skip_to(pop_extension);
      case push_attribute:
        return skip_to(pop_attribute);
      case push_subface:
        // They would be left where the face was before it moved, and add no height to it.
        if (node_is_moved_) skip_to(pop_subface);
        return;
      case matrix:
        need(68);
        node_is_moved_ = true;
        return keep();
      case replicate:  // OpenSceneGraph loses the copies.
        return put(comment, std::to_string(std::max<int>(0, field<int16_t>(4))));
      case vertex_palette:
        return add_vertex_palette();
      case vertex_list:
      case morph_vertex_list:
        return add_vertex_list();
      case vertex_pool:
        return add_vertex_pool();
      case mesh_primitive:
        return add_mesh_primitive();
      case long_id:
      case texture_palette:
      case material_palette:
        return keep();
      case integer_vertex:
      case integer_shaded_vertex:
      case integer_normal_vertex:
        fail("its vertices are those of a version before 14", "save it as a later one");
      default:
        return;
    }
  }

  void skip_to(Opcode closing) {
    const Opcode opening = opcode_;
    for (int depth = 1; depth > 0; depth += (opcode_ == opening) - (opcode_ == closing)) {
      if (!next()) fail("the file ends inside a node");
    }
  }

  void add_node() {
    node_is_moved_ = false;
    room_in_node_ = opcode_ == Opcode::switch_node ? bits_of_switch() : kAnyNumber;
    if (opcode_ == Opcode::instance_definition) {
      defined_.insert(field<uint16_t>(6));
      return keep();
    }
    if (!room_.empty() && room_.back()-- == 0) fail("a switch has more children than bits");
    if (opcode_ == Opcode::instance) {
      if (!defined_.contains(field<uint16_t>(6))) fail("an instance has no definition before it");
      // OpenSceneGraph ignores an instance's matrix, but not that of a group around it.
      open_instance_ = record_.substr(kHead);
      return put_group("");
    }
    if (opcode_ == Opcode::adaptive_terrain && out_.warnings.empty()) {
      out_.warnings.push_back(file_ + ": its adaptive (CAT) terrain is left out; export polygons");
    }
    if (acts_as_group(opcode_)) return put_group(record_.substr(kHead, 8));
    if (opcode_ == Opcode::mesh) pool_size_ = 0;
    keep();
  }

  void close_instance() {
    if (open_instance_.empty()) return;
    put(Opcode::push);
    put(Opcode::instance, std::exchange(open_instance_, {}));
    put(Opcode::pop);
  }

  uint64_t bits_of_switch() const {
    const uint64_t current = field<uint32_t>(16), masks = field<uint32_t>(20);
    const uint64_t words = field<uint32_t>(24);
    if (masks == 0) return kAnyNumber;
    if (current >= masks || masks * words > (std::min(record_.size(), kLongestBody) - 28) / 4) {
      fail("a switch lacks one of its masks");
    }
    return 32 * words;
  }

  /// Moves the coordinates at `offset` to the table, and leaves their number there.
  void number_vertex(size_t offset) {
    const size_t number = out_.vertices.size(), high = number / kVertexNumberBase;
    out_.vertices.push_back(
        {field<double>(offset), field<double>(offset + 8), field<double>(offset + 16)});
    record_.replace(offset, 24,
                    big_endian(static_cast<double>(number % kVertexNumberBase)) +
                        big_endian(static_cast<double>(high)) + big_endian(0.0));
  }

  void add_vertex_palette() {
    const size_t first = start_, size = field<uint32_t>(4);
    if (record_.size() != 8) fail("the vertex palette has the wrong length");
    keep();
    vertex_offsets_.clear();
    while (end_ - first < size) {
      if (!next() || opcode_ < Opcode::vertex || opcode_ > Opcode::vertex_uv ||
          end_ - first > size || end_ - start_ != record_.size()) {
        fail("the vertex palette does not hold what it claims");
      }
      vertex_offsets_.push_back(start_ - first);
      number_vertex(8);
      out_.bytes += record_;
    }
  }

  void add_vertex_list() {
    if (record_.size() > kHead + kLongestBody) {
      fail("a face has more corners than a record holds", "triangulate it");
    }
    for (size_t at = kHead; at < record_.size(); at += 4) {
      if (!std::binary_search(vertex_offsets_.begin(), vertex_offsets_.end(),
                              field<uint32_t>(at))) {
        fail("a face has a vertex that is not in the palette");
      }
    }
    keep();
  }

  void add_vertex_pool() {
    pool_size_ = field<uint32_t>(4);
    const auto parts = field<uint32_t>(8);
    // A position, two kinds of colour, a normal, and eight layers of texture.
    constexpr std::array<size_t, 12> kSizes{24, 4, 4, 12, 8, 8, 8, 8, 8, 8, 8, 8};
    size_t stride = 0;
    for (size_t i = 0; i < kSizes.size(); ++i) stride += (parts >> (31 - i) & 1) * kSizes[i];
    if (parts >> 31 == 0) fail("a mesh's vertices have no positions");
    need(12 + pool_size_ * stride);
    for (size_t i = 0; i < pool_size_; ++i) number_vertex(12 + i * stride);
    keep();
  }

  void add_mesh_primitive() {
    const size_t width = field<uint16_t>(6), count = field<uint32_t>(8);
    const auto kind = field<int16_t>(4);
    if (kind < 1 || kind > 4 || (width != 1 && width != 2 && width != 4)) {
      fail("a mesh has an unknown kind of primitive");
    }
    for (size_t at = 12; at < 12 + count * width; at += width) {
      const size_t index = width == 1   ? field<uint8_t>(at)
                           : width == 2 ? field<uint16_t>(at)
                                        : field<uint32_t>(at);
      if (index >= pool_size_) fail("a mesh has a vertex that is not in its pool");
    }
    keep();
  }

  std::string_view bytes_;
  const std::string& file_;
  Records out_;

  size_t start_ = 0, end_ = 0;  ///< Of the record in hand.
  std::string record_;
  Opcode opcode_{};

  std::vector<uint64_t> room_;  ///< How many more children each open level may have.
  uint64_t room_in_node_ = kAnyNumber;
  bool node_is_moved_ = false;
  std::string open_instance_;  ///< Held back until the records that describe it have passed.
  std::set<uint16_t> defined_;
  std::vector<size_t> vertex_offsets_;
  size_t pool_size_ = 0;
};

}  // namespace

Records prepare_records(std::string_view bytes, const std::string& file) {
  return Rewriter(bytes, file).run();
}

}  // namespace underfoot::openflight
