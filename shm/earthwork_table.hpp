// The craters and berms of one overlay, and the index that finds those near a point.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "shm/earthwork_shape.hpp"
#include "shm/shared_value.hpp"

namespace underfoot {

/// Craters, and straight pieces of berms.
inline constexpr uint32_t kMaxEarthworkParts = 4096;
/// The index is a grid of squares of this side, which repeats after kEarthworkSquares on each axis.
inline constexpr double kEarthworkSquareMetres = 16;
inline constexpr uint32_t kEarthworkSquares = 64;
/// The most parts that one square lists, which is the bound on a query.
inline constexpr uint32_t kMaxPartsInSquare = 128;
/// The most that all squares list together.
inline constexpr uint32_t kMaxEarthworkEntries = 32768;

/// The cell that a finite coordinate lies in, on a grid of cells of 1, in any rounding mode.
inline int64_t cell_below(double coordinate) noexcept {
  const auto whole = static_cast<int64_t>(coordinate);
  return coordinate < static_cast<double>(whole) ? whole - 1 : whole;
}

inline int64_t earthwork_square(double metres) noexcept {
  return cell_below(metres * (1 / kEarthworkSquareMetres));
}

/// Reading it is bounded and safe while it is being rewritten.
struct EarthworkTable {
  static constexpr size_t kPartWords = sizeof(EarthworkPart) / sizeof(uint64_t);
  using PartWords = std::array<uint64_t, kPartWords>;
  /// In an entry, beside the part's number: it is the last of its earthwork in this square.
  static constexpr uint16_t kEndsEarthwork = 0x8000;

  /// No point has moved further down or up than these.
  Shared<double> most_fall, most_rise;
  Shared<uint32_t> parts;
  /// Each square has the entries from its start to the next square's, in the order of the events.
  std::array<uint16_t, kEarthworkSquares * kEarthworkSquares + 1> starts;
  std::array<uint16_t, kMaxEarthworkEntries> entries;
  std::array<uint64_t, kMaxEarthworkParts * kPartWords> part_words;

  static uint32_t place_of(int64_t i, int64_t j) noexcept {
    return static_cast<uint64_t>(j) % kEarthworkSquares * kEarthworkSquares +
           static_cast<uint64_t>(i) % kEarthworkSquares;
  }

  /// Calls visit(part, ends_earthwork) for each part that a square lists, and returns their count.
  template <class Visit>
  uint32_t for_each_part(int64_t i, int64_t j, Visit&& visit) const noexcept {
    const uint32_t place = place_of(i, j), first = read_racing(&starts[place]);
    const uint32_t count = std::min(read_racing(&starts[place + 1]) - first, kMaxPartsInSquare);
    for (uint32_t at = first; at < first + count; ++at) {
      const uint16_t entry = read_racing(&entries[at % kMaxEarthworkEntries]);
      PartWords words;
      copy_racing(words.data(), &part_words[entry % kMaxEarthworkParts * kPartWords], kPartWords);
      visit(std::bit_cast<EarthworkPart>(words), (entry & kEndsEarthwork) != 0);
    }
    return count;
  }

  /// Calls visit(part) at least once for each part that reaches into the box. It gives up, and
  /// returns false, once it has read 2 * kMaxPartsInSquare squares and parts.
  template <class Visit>
  bool for_each_part_in(const Box& box, Visit&& visit) const noexcept {
    const int64_t west = earthwork_square(box.xmin), east = earthwork_square(box.xmax);
    const int64_t north = earthwork_square(box.ymax);
    uint32_t read = 0;
    for (int64_t j = earthwork_square(box.ymin); j <= north; ++j) {
      for (int64_t i = west; i <= east; ++i) {
        if (read >= 2 * kMaxPartsInSquare) return false;
        read += 1 + for_each_part(i, j, [&](const EarthworkPart& part, bool) { visit(part); });
      }
    }
    return true;
  }

  /// Earthworks add up. Of one berm, only the nearest piece counts.
  Displacement displacement_at(Point p) const noexcept {
    Displacement sum;
    Point nearest;
    double least = INFINITY;
    for_each_part(earthwork_square(p.x), earthwork_square(p.y),
                  [&](const EarthworkPart& part, bool ends_earthwork) {
                    const Point offset = part.offset_of(p);
                    if (const double squared = dot(offset, offset); squared < least) {
                      least = squared, nearest = offset;
                    }
                    if (!ends_earthwork) return;
                    sum = sum + part.displacement_at(nearest);
                    least = INFINITY;
                  });
    return sum;
  }

  void copy_from(const EarthworkTable& other) noexcept {
    most_fall.set(other.most_fall.get()), most_rise.set(other.most_rise.get());
    parts.set(other.parts.get());
    copy_racing(starts.data(), other.starts.data(), starts.size());
    copy_racing(entries.data(), other.entries.data(), other.starts.back());
    copy_racing(part_words.data(), other.part_words.data(), other.parts.get() * kPartWords);
  }
};

}  // namespace underfoot
