// The soil segment of a server: how a budget is spent on it, and how long it lives.
//
// Unlike the other two, it holds what no file has. So it outlives a server that was killed, until
// the next server of that name has saved its ruts.
#pragma once

#include <optional>
#include <string>

#include "shm/segment_file.hpp"
#include "shm/soil.hpp"

namespace underfoot {

inline constexpr double kDefaultSoilSpacing = 0.02;
inline constexpr double kFinestSoilSpacing = 0.002, kWidestSoilSpacing = 0.5;

/// An empty plan if `memory` is 0. A `spacing` of 0 is the default. Throws Error.
SoilPlan plan_soil(uint64_t memory, double spacing, uint32_t cursors);

/// What the segment says of itself to a server that finds it left behind.
struct SoilLabel {
  SoilPlan plan;
  std::array<char, 32> content_hash{};
  uint32_t is_scratch = 0;  ///< Not 0: `file` is the server's own, and goes when the run ends.
  /// Not 0: that file has ruts. It and the next matter only for a scratch file.
  uint32_t has_stored = 0;
  uint64_t has_stopped = 0;  ///< Not 0: the last server stopped in order.
  std::array<char, 4096> file{};
};

/// How the names of scratch files for ruts begin.
inline constexpr const char* kRutScratchPrefix = "underfoot-ruts-";

class SoilSegment {
 public:
  /// Makes a new one in place of any other, open to the same users as the cursor segment. Throws
  /// Error.
  static SoilSegment create(const SegmentNames& names, const SoilPlan& plan);
  /// Empty if there is none. Throws Error.
  static std::optional<SoilSegment> open(const SegmentNames& names);
  /// That of a terrain with this plan. Throws Error if it is missing or of another size.
  static SoilSegment open(const SegmentNames& names, const SoilPlan& plan);
  /// Whether one was left behind, and the system has freed it, as Windows does. Throws Error.
  static bool is_lost(const SegmentNames& names);

  const Mapping& mapping() const { return mapping_; }

  /// Empty if a client has overwritten it.
  std::optional<SoilLabel> label() const;
  void set_label(const SoilLabel& label) const;

 private:
  explicit SoilSegment(Mapping mapping) : mapping_(std::move(mapping)) {}

  Mapping mapping_;
};

/// For the last user of a name. Removes its soil segment and scratch file, unless they hold ruts
/// that a server still has to take over.
void remove_soil_if_spent(const SegmentNames& names);

/// Removes a file only if it is a scratch file for ruts, whatever a label says.
void remove_rut_scratch(const std::string& path);

}  // namespace underfoot
