#include "compiler/plan/tiling.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace underfoot {
namespace {

constexpr uint32_t kNone = UINT32_MAX;
/// A region with no more claims than this is labelled cell by cell and not halved again. A low
/// limit also keeps thin tiles short.
constexpr size_t kPaintedClaims = 48;

/// What the claims over one place add up to.
struct Contest {
  uint32_t first = kNone, first_by_user = kNone;
  bool exclusive = false;

  void enter(uint32_t index, const Claim& claim) {
    first = std::min(first, index);
    if (claim.by_user) first_by_user = std::min(first_by_user, index);
    exclusive = exclusive || claim.exclusive;
  }
  bool could_change(uint32_t index, const Claim& claim) const {
    if (!claim.by_user) return !exclusive && index < first;
    return index < first_by_user || (claim.exclusive && !exclusive);
  }
  uint32_t winner() const { return exclusive ? first_by_user : first; }
};

/// The distinct places where claims begin or end in a region, its own sides included.
struct Edges {
  std::vector<int32_t> x, y;
};

void sort_distinct(std::vector<int32_t>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

size_t place_of(const std::vector<int32_t>& edges, int32_t value) {
  return std::lower_bound(edges.begin(), edges.end(), value) - edges.begin();
}

/// Of the edges between the first and the last, the one nearest to halfway.
int32_t middle_edge(const std::vector<int32_t>& edges) {
  const int32_t half = std::midpoint(edges.front(), edges.back());
  size_t place = std::clamp<size_t>(place_of(edges, half), 1, edges.size() - 2);
  if (place > 1 && half - edges[place - 1] < edges[place] - half) --place;
  return edges[place];
}

/// Covers a grid of labels, which lie between `edges`, with greedy rectangles.
void add_rectangles(const Edges& edges, std::vector<uint32_t> labels, std::vector<Tile>& out) {
  const size_t width = edges.x.size() - 1, height = edges.y.size() - 1;
  for (size_t j = 0; j < height; ++j) {
    for (size_t i = 0; i < width; ++i) {
      const uint32_t label = labels[j * width + i];
      if (label == kNone) continue;
      size_t right = i + 1, top = j;
      while (right < width && labels[j * width + right] == label) ++right;
      for (; top < height; ++top) {
        uint32_t* row = &labels[top * width];
        if (!std::all_of(row + i, row + right, [&](uint32_t l) { return l == label; })) break;
        std::fill(row + i, row + right, kNone);
      }
      out.push_back({{edges.x[i], edges.y[j], edges.x[right], edges.y[top]}, label});
    }
  }
}

/// Halves regions until each has few claims.
class Cutter {
 public:
  Cutter(std::span<const Claim> claims, uint32_t unclaimed) : claims_(claims), none_(unclaimed) {}

  /// Stops early once there are more than `limit` tiles.
  std::vector<Tile> cut(const CellRect& extent, size_t limit) {
    pending_.push_back({extent, {}, std::vector<uint32_t>(claims_.size())});
    std::iota(pending_[0].claims.begin(), pending_[0].claims.end(), 0);
    std::vector<Tile> tiles;
    while (!pending_.empty() && tiles.size() <= limit) {
      Region region = std::move(pending_.back());
      pending_.pop_back();
      settle(region);
      const Edges edges = edges_in(region);
      if (region.claims.size() <= kPaintedClaims) {
        add_rectangles(edges, paint(region, edges), tiles);
      } else {
        halve(std::move(region), edges);
      }
    }
    return tiles;
  }

 private:
  struct Region {
    CellRect rect;
    Contest everywhere;
    std::vector<uint32_t> claims;
  };

  /// Leaves only the claims that cover a part of the region and could matter there.
  void settle(Region& region) const {
    for (const uint32_t index : region.claims) {
      if (claims_[index].rect.clipped(region.rect) == region.rect) {
        region.everywhere.enter(index, claims_[index]);
      }
    }
    std::erase_if(region.claims, [&](uint32_t index) {
      return claims_[index].rect.clipped(region.rect).empty() ||
             !region.everywhere.could_change(index, claims_[index]);
    });
  }

  Edges edges_in(const Region& region) const {
    Edges edges{{region.rect.x0, region.rect.x1}, {region.rect.y0, region.rect.y1}};
    for (const uint32_t index : region.claims) {
      const CellRect rect = claims_[index].rect.clipped(region.rect);
      edges.x.insert(edges.x.end(), {rect.x0, rect.x1});
      edges.y.insert(edges.y.end(), {rect.y0, rect.y1});
    }
    sort_distinct(edges.x);
    sort_distinct(edges.y);
    return edges;
  }

  void halve(Region low, const Edges& edges) {
    const bool wide = low.rect.x1 - low.rect.x0 >= low.rect.y1 - low.rect.y0;
    Region high = low;
    if (edges.y.size() == 2 || (wide && edges.x.size() > 2)) {
      low.rect.x1 = high.rect.x0 = middle_edge(edges.x);
    } else {
      low.rect.y1 = high.rect.y0 = middle_edge(edges.y);
    }
    pending_.push_back(std::move(low));
    pending_.push_back(std::move(high));
  }

  std::vector<uint32_t> paint(const Region& region, const Edges& edges) const {
    const size_t width = edges.x.size() - 1;
    std::vector<Contest> contests(width * (edges.y.size() - 1), region.everywhere);
    for (const uint32_t index : region.claims) {
      const CellRect rect = claims_[index].rect.clipped(region.rect);
      const size_t left = place_of(edges.x, rect.x0), right = place_of(edges.x, rect.x1);
      for (size_t j = place_of(edges.y, rect.y0); edges.y[j] < rect.y1; ++j) {
        for (size_t i = left; i < right; ++i) contests[j * width + i].enter(index, claims_[index]);
      }
    }
    std::vector<uint32_t> labels(contests.size());
    std::transform(contests.begin(), contests.end(), labels.begin(), [&](const Contest& contest) {
      return contest.winner() == kNone ? none_ : claims_[contest.winner()].label;
    });
    return labels;
  }

  std::span<const Claim> claims_;
  uint32_t none_;
  std::vector<Region> pending_;
};

/// Joins tiles of one label that share a whole vertical side, then swaps the axes.
void join_and_transpose(std::vector<Tile>& tiles) {
  std::sort(tiles.begin(), tiles.end(), [](const Tile& a, const Tile& b) {
    return std::tie(a.rect.y0, a.rect.x0) < std::tie(b.rect.y0, b.rect.x0);
  });
  size_t last = 0;
  for (size_t next = 1; next < tiles.size(); ++next) {
    CellRect& a = tiles[last].rect;
    const CellRect& b = tiles[next].rect;
    if (tiles[last].label == tiles[next].label && a.x1 == b.x0 && a.y0 == b.y0 && a.y1 == b.y1) {
      a.x1 = b.x1;
    } else {
      tiles[++last] = tiles[next];
    }
  }
  tiles.resize(last + 1);
  for (Tile& tile : tiles) tile.rect = {tile.rect.y0, tile.rect.x0, tile.rect.y1, tile.rect.x1};
}

}  // namespace

std::optional<std::vector<Tile>> cut_tiles(const CellRect& extent, std::span<const Claim> claims,
                                           uint32_t unclaimed, size_t limit) {
  const size_t limit_before_joining = 4 * limit;
  std::vector<Tile> tiles = Cutter(claims, unclaimed).cut(extent, limit_before_joining);
  if (tiles.size() > limit_before_joining) return std::nullopt;
  // More rounds of joining would save almost no tiles.
  for (int pass = 0; pass < 4; ++pass) join_and_transpose(tiles);
  if (tiles.size() > limit) return std::nullopt;
  std::sort(tiles.begin(), tiles.end(), [](const Tile& a, const Tile& b) {
    return std::tie(a.rect.y0, a.rect.x0) < std::tie(b.rect.y0, b.rect.x0);
  });
  return tiles;
}

}  // namespace underfoot
