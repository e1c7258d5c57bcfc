#include "format/zone_index.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "format/bytes.hpp"

namespace underfoot {

namespace {

/// Real tilings need about three nodes a zone. This bounds the work on a contrived one.
constexpr size_t kMaxNodesPerZone = 64;

struct Split {
  ZoneNode::Kind axis;
  int32_t at;
  size_t zones_cut;
};

int32_t low_edge(const CellRect& rect, ZoneNode::Kind axis) {
  return axis == ZoneNode::kSplitX ? rect.x0 : rect.y0;
}

int32_t high_edge(const CellRect& rect, ZoneNode::Kind axis) {
  return axis == ZoneNode::kSplitX ? rect.x1 : rect.y1;
}

class IndexBuilder {
 public:
  explicit IndexBuilder(std::span<const Zone> zones) : zones_(zones), nodes_(1) {}

  std::vector<ZoneNode> build(const CellRect& extent) {
    std::vector<uint32_t> all(zones_.size());
    std::iota(all.begin(), all.end(), 0);
    fill(0, extent, all);
    return std::move(nodes_);
  }

 private:
  /// At the median of the distinct zone edges inside `box`, if it has any on that axis.
  std::optional<Split> median_split(const CellRect& box, const std::vector<uint32_t>& ids,
                                    ZoneNode::Kind axis) {
    edges_.clear();
    for (const uint32_t id : ids) {
      const CellRect& rect = zones_[id].rect;
      if (low_edge(rect, axis) > low_edge(box, axis)) edges_.push_back(low_edge(rect, axis));
      if (high_edge(rect, axis) < high_edge(box, axis)) edges_.push_back(high_edge(rect, axis));
    }
    if (edges_.empty()) return std::nullopt;
    std::sort(edges_.begin(), edges_.end());
    const int32_t at = edges_[(std::unique(edges_.begin(), edges_.end()) - edges_.begin()) / 2];
    const size_t cut = std::count_if(ids.begin(), ids.end(), [&](uint32_t id) {
      return low_edge(zones_[id].rect, axis) < at && high_edge(zones_[id].rect, axis) > at;
    });
    return Split{axis, at, cut};
  }

  void fill(size_t node, const CellRect& box, const std::vector<uint32_t>& ids) {
    require(!ids.empty(), "the zones leave a gap");
    const auto across = median_split(box, ids, ZoneNode::kSplitX);
    const auto along = median_split(box, ids, ZoneNode::kSplitY);
    if (!across && !along) {
      require(ids.size() == 1, "two zones overlap");
      nodes_[node] = {0, ids.front() << 2 | ZoneNode::kLeaf};
      return;
    }
    const Split split =
        !along || (across && across->zones_cut <= along->zones_cut) ? *across : *along;
    const size_t child = nodes_.size();
    require(child < kMaxNodesPerZone * zones_.size(), "the zones are too tangled to index");
    nodes_.resize(child + 2);
    nodes_[node] = {split.at, static_cast<uint32_t>(child << 2 | split.axis)};

    std::array halves{box, box};
    (split.axis == ZoneNode::kSplitX ? halves[0].x1 : halves[0].y1) = split.at;
    (split.axis == ZoneNode::kSplitX ? halves[1].x0 : halves[1].y0) = split.at;
    for (size_t half = 0; half < 2; ++half) {
      std::vector<uint32_t> inside;
      std::copy_if(ids.begin(), ids.end(), std::back_inserter(inside),
                   [&](uint32_t id) { return !zones_[id].rect.clipped(halves[half]).empty(); });
      fill(child + half, halves[half], inside);
    }
  }

  std::span<const Zone> zones_;
  std::vector<ZoneNode> nodes_;
  std::vector<int32_t> edges_;
};

}  // namespace

std::vector<ZoneNode> build_zone_index(std::span<const Zone> zones) {
  return IndexBuilder(zones).build(extent_of(zones));
}

}  // namespace underfoot
