// Writes OpenFlight 16 files record by record, with nothing of the reader's or OpenSceneGraph's.
#pragma once

#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "tests/support/meshes.hpp"

namespace underfoot::testing {

/// One record. Offsets count from its opcode.
class FltRecord {
 public:
  FltRecord(uint16_t opcode, size_t size) : bytes(size, '\0') {
    set(0, opcode).set(2, static_cast<uint16_t>(size));
  }
  template <class Value>
  FltRecord& set(size_t offset, Value value) {
    std::array<char, sizeof value> little{};
    std::memcpy(little.data(), &value, sizeof value);
    std::copy(little.rbegin(), little.rend(), &bytes.at(offset));
    return *this;
  }
  FltRecord& text(size_t offset, const std::string& text) {
    bytes.replace(offset, text.size(), text);
    return *this;
  }
  FltRecord& point(size_t offset, const Vertex& v) {
    return set(offset, v[0]).set(offset + 8, v[1]).set(offset + 16, v[2]);
  }
  std::string bytes;
};

struct FltLook {
  int16_t code = 0, material = -1, texture = -1;
  uint8_t draw = 0, billboard = 0;
  bool hidden = false;
};

class Flt {
 public:
  /// Units: 0 metres, 1 kilometres, 4 feet, 5 inches, 8 nautical miles.
  explicit Flt(uint8_t units = 0, int32_t projection = 0) {
    head_ = FltRecord(1, 324).text(4, "db").set(12, 1640).set(62, units).set(92, projection).bytes;
  }

  Flt& material(int32_t index, const std::string& name) {
    head_ += FltRecord(113, 84).set(4, index).text(8, name).set(76, 1.0F).bytes;
    return *this;
  }
  Flt& texture(int32_t index, const std::string& path) {
    head_ += FltRecord(64, 216).text(4, path).set(204, index).bytes;
    return *this;
  }

  Flt& add(const FltRecord& record) {
    body_ += record.bytes;
    return *this;
  }
  Flt& push() { return add({10, 4}); }
  Flt& pop() { return add({11, 4}); }
  Flt& group(const std::string& name = "g", uint32_t flags = 0) {
    add(FltRecord(2, 44).text(4, name.substr(0, 7)).set(16, flags));
    return name.size() > 7 ? add(FltRecord(33, name.size() + 5).text(4, name)) : *this;
  }
  Flt& object(const std::string& name) { return add(FltRecord(4, 28).text(4, name)); }
  Flt& level(double near, double far) {
    return add(FltRecord(73, 80).text(4, "lod").set(16, far).set(24, near));
  }
  Flt& choice(uint32_t current, const std::vector<uint32_t>& masks) {
    FltRecord record(96, 28 + 4 * masks.size());
    record.set(16, current).set(20, static_cast<uint32_t>(masks.size())).set(24, 1);
    for (size_t i = 0; i < masks.size(); ++i) record.set(28 + 4 * i, masks[i]);
    return add(record);
  }
  Flt& external(const std::string& path) { return add(FltRecord(63, 216).text(4, path)); }
  Flt& define(uint16_t number) { return add(FltRecord(62, 8).set(6, number)); }
  Flt& instance(uint16_t number) { return add(FltRecord(61, 8).set(6, number)); }
  Flt& replicate(int16_t copies) { return add(FltRecord(60, 8).set(4, copies)); }
  /// Of the last node. `plan` has the images of the x and y axes.
  Flt& moved(float x, float y, float z, std::array<float, 4> plan = {1, 0, 0, 1}) {
    FltRecord record(49, 68);
    record.set(4, plan[0]).set(8, plan[1]).set(20, plan[2]).set(24, plan[3]).set(44, 1.0F);
    return add(record.set(52, x).set(56, y).set(60, z).set(64, 1.0F));
  }

  Flt& face(const std::vector<Vertex>& corners, const FltLook& look = {}) {
    FltRecord list(72, 4 + 4 * corners.size());
    for (size_t i = 0; i < corners.size(); ++i) {
      list.set(4 + 4 * i, static_cast<uint32_t>(8 + vertices_.size()));
      constexpr std::array<size_t, 4> kSizes{40, 56, 64, 48};  // Of the four kinds of vertex.
      vertices_ += FltRecord(68 + i % 4, kSizes[i % 4]).point(8, corners[i]).bytes;
    }
    return add(surface(5, 0, look)).push().add(list).pop();
  }
  /// Level, looking up, from (x, 0) to (x + 10, 10).
  Flt& square(double x, double z, const FltLook& look = {}) {
    return face({{x, 0, z}, {x + 10, 0, z}, {x + 10, 10, z}, {x, 10, z}}, look);
  }
  /// Kinds: 1 triangle strip, 2 fan, 3 strip of quadrilaterals, 4 polygon.
  Flt& mesh(int16_t kind, const std::vector<Vertex>& corners, const FltLook& look = {}) {
    const auto count = static_cast<uint32_t>(corners.size());
    FltRecord pool(85, 12 + 36 * corners.size()), primitive(86, 12 + 4 * corners.size());
    pool.set(4, count).set(8, 0x90000000U);
    primitive.set(4, kind).set(6, uint16_t{4}).set(8, count);
    for (uint32_t i = 0; i < count; ++i) {
      pool.point(12 + 36 * i, corners[i]);
      primitive.set(12 + 4 * i, i);
    }
    return add(surface(84, 4, look)).add_continued(pool).push().add_continued(primitive).pop();
  }

  std::string bytes() const {
    const auto size = static_cast<uint32_t>(8 + vertices_.size());
    return head_ + FltRecord(67, 8).set(4, size).bytes + vertices_ + FltRecord(10, 4).bytes +
           body_ + FltRecord(11, 4).bytes;
  }

 private:
  static FltRecord surface(uint16_t opcode, size_t shift, const FltLook& look) {
    FltRecord record(opcode, 80 + shift);
    record.text(4, "p").set(18 + shift, look.draw).set(25 + shift, look.billboard);
    record.set(28 + shift, look.texture).set(30 + shift, look.material).set(32 + shift, look.code);
    return record.set(44 + shift, look.hidden ? 0x04000000U : 0U);
  }

  Flt& add_continued(const FltRecord& whole) {
    constexpr size_t kPiece = 50000;
    for (size_t at = 4; at < whole.bytes.size(); at += kPiece) {
      const std::string piece = whole.bytes.substr(at, kPiece);
      add(FltRecord(at == 4 ? whole.bytes[1] : 23, 4 + piece.size()).text(4, piece));
    }
    return *this;
  }

  std::string head_, vertices_, body_;
};

}  // namespace underfoot::testing
