#include "runtime/mobility/speed_field.hpp"

namespace underfoot {
namespace {

constexpr int kMostPartShift = 6;

/// How many squares of this size lie under each side of a vehicle that is centred on one: 0 to 2.
/// A slight overhang does not count, or it would cost a whole square.
int reach_of(const uf_vehicle& vehicle, double metres) {
  const double squares = vehicle.width / metres;
  return squares < 4.0 / 3 ? 0 : squares <= 3 ? 1 : 2;
}

/// Gives each of `side` x `side` squares the rating of the slowest within `reach` steps.
/// `beyond(x, y)` gives the ratings around them. Where there is no terrain, nothing is in the way;
/// nor where the nodes take over, as they keep their own distance.
template <class Beyond>
void erode(std::span<Rating> ratings, int side, int reach, Beyond&& beyond) {
  if (reach == 0) return;
  const int stride = side + 2 * reach;
  std::vector<Rating> padded(size_t(stride) * stride);
  const auto row_of = [&](int y) { return &padded[(y + reach) * stride + reach]; };
  for (int y = -reach; y < side + reach; ++y) {
    const bool is_own_row = y >= 0 && y < side;
    for (int x = -reach; x < side + reach; ++x) {
      if (is_own_row && x == 0) x = side;
      row_of(y)[x] = beyond(x, y);
    }
    if (is_own_row) std::copy_n(&ratings[y * side], side, row_of(y));
  }

  std::vector<Rating> felt(padded.size());
  for (int pass = 0; pass < reach; ++pass) {
    std::ranges::transform(padded, felt.begin(), [](Rating rating) {
      return rating == kNoTerrain || rating == kLeftToNodes ? Rating{UINT16_MAX} : rating;
    });
    // The first and last columns come out wrong, one more in each pass, and are only padding.
    for (size_t k = stride; k < padded.size() - stride; ++k) {
      const Rating slowest = std::min(std::min(felt[k - 1], felt[k + 1]),
                                      std::min(felt[k - stride], felt[k + stride]));
      padded[k] = (slowest | kLimitMask) < padded[k] ? slowest : padded[k];
    }
  }
  for (int y = 0; y < side; ++y) std::copy_n(row_of(y), side, &ratings[y * side]);
}

}  // namespace

SpeedField::SpeedField(const RouteMap& map, const Hazards& hazards, const uf_vehicle& vehicle)
    : rater_(map, hazards, vehicle), part_metres_(map.space().spacing()) {
  // A part is from a quarter to a half of the vehicle's width.
  while (part_metres_ > vehicle.width / 2 && part_shift_ < kMostPartShift) {
    part_metres_ /= 2, ++part_shift_;
  }
  while (part_metres_ <= vehicle.width / 4 && cell_shift_ < 20) part_metres_ *= 2, ++cell_shift_;
  tile_columns_ = ((map.space().grid().tile_columns() - 1) >> cell_shift_) + 1;
  tile_rows_ = ((map.space().grid().tile_rows() - 1) >> cell_shift_) + 1;
  raw_tiles_.resize(size_t{tile_columns_} * tile_rows_);
  tiles_.resize(raw_tiles_.size());
}

Point SpeedField::in_parts(Point metres) const {
  const Point leaves = map().space().in_leaves(metres);
  return {std::ldexp(leaves.x, part_shift_ - cell_shift_),
          std::ldexp(leaves.y, part_shift_ - cell_shift_)};
}

Point SpeedField::centre(const Square& square) const {
  const Point first = map().space().centre({});
  const double half_leaf = map().space().spacing() / 2;
  return {first.x - half_leaf + (square.x + square.side / 2.0) * part_metres_,
          first.y - half_leaf + (square.y + square.side / 2.0) * part_metres_};
}

Square SpeedField::square_at(Point metres) {
  const Point at = in_parts(metres);
  const LeafGrid& grid = map().space().grid();
  const auto within = [&](double parts, uint32_t leaves) {
    return uint32_t(std::clamp(parts, 0.0, std::ldexp(leaves - 1e-3, part_shift_ - cell_shift_)));
  };
  return square(within(at.x, grid.columns()), within(at.y, grid.rows()));
}

void SpeedField::forget(uint32_t row) {
  for (uint32_t index = row * tile_columns_; index < (row + 1) * tile_columns_; ++index) {
    raw_tiles_[index].reset(), tiles_[index].reset();
  }
  node_ratings_.clear();
}

const RatedTile& SpeedField::raw_tile(uint32_t index) {
  if (!raw_tiles_[index]) {
    auto rated = std::make_unique<RatedTile>();
    cell_shift_ == 0 ? rater_.rate_tile(index, part_shift_, *rated) : join_leaves(index, *rated);
    raw_tiles_[index] = std::move(rated);
  }
  return *raw_tiles_[index];
}

/// A cell has the rating of its slowest leaf.
void SpeedField::join_leaves(uint32_t index, RatedTile& out) {
  const LeafGrid& grid = map().space().grid();
  const uint32_t first_column = index % tile_columns_ << cell_shift_;
  const uint32_t first_row = index / tile_columns_ << cell_shift_;
  const uint32_t columns = std::min(grid.tile_columns() - first_column, 1U << cell_shift_);
  const uint32_t rows = std::min(grid.tile_rows() - first_row, 1U << cell_shift_);
  RatedTile leaves;
  for (uint32_t k = 0; k < columns * rows; ++k) {
    const uint32_t column = k % columns, row = k / columns;
    rater_.rate_tile((first_row + row) * grid.tile_columns() + first_column + column, -cell_shift_,
                     leaves);
    for (uint32_t leaf = 0; leaf < kLeavesPerTile; ++leaf) {
      const uint32_t x = (column * kLeafTileSide + leaf % kLeafTileSide) >> cell_shift_;
      const uint32_t y = (row * kLeafTileSide + leaf / kLeafTileSide) >> cell_shift_;
      Rating& cell = out.cells[y * kLeafTileSide + x];
      const Rating rating = leaves.cells[leaf];
      if (rating != kNoTerrain && (cell == kNoTerrain || rating < cell)) cell = rating;
    }
  }
}

const RatedTile& SpeedField::finish(uint32_t index) {
  auto tile = std::make_unique<RatedTile>(raw_tile(index));
  const uint32_t first_x = index % tile_columns_ * kLeafTileSide;
  const uint32_t first_y = index / tile_columns_ * kLeafTileSide;
  erode(tile->cells, kLeafTileSide, reach_of(vehicle(), std::ldexp(part_metres_, part_shift_)),
        [&](int x, int y) {
          const Square next =
              raw_square((first_x + x) << part_shift_, (first_y + y) << part_shift_);
          if (next.index < kLeavesPerTile) return next.rating;
          return raw_tile(next.tile).cells[(y & 63) * kLeafTileSide + (x & 63)];
        });

  const int side = 1 << part_shift_;
  for (uint32_t cell = 0; cell < tile->first_parts.size(); ++cell) {
    if (tile->first_parts[cell] == RatedTile::kWhole) continue;
    const auto parts = std::span(tile->parts).subspan(tile->first_parts[cell], size_t(side) * side);
    const uint32_t west = (first_x + cell % kLeafTileSide) << part_shift_;
    const uint32_t south = (first_y + cell / kLeafTileSide) << part_shift_;
    erode(parts, side, reach_of(vehicle(), part_metres_),
          [&](int x, int y) { return raw_square(west + x, south + y).rating; });
    tile->cells[cell] = std::ranges::max(parts);
  }
  std::ranges::replace(tile->cells, kLeftToNodes, no_go(UF_LIMIT_OBSTACLE));
  return *(tiles_[index] = std::move(tile));
}

bool SpeedField::is_on_square(NodeId id) {
  return map().node(id).is_ground() && is_go(square_at(map().point(id)).rating);
}

Rating SpeedField::node_rating(NodeId id) {
  if (map().node(id).is_ground()) {
    // A node on the ground takes its square's rating. Only where the square is no-go, for a cause
    // other than vegetation or fire, may the node's finer view of the ground find a way.
    const Rating ground = square_at(map().point(id)).rating;
    const int limit = limit_of(ground);
    if (is_go(ground) || limit == UF_LIMIT_VEGETATION || limit == UF_LIMIT_FIRE) return ground;
  }
  const auto known = node_ratings_.find(id);
  return known != node_ratings_.end() ? known->second : node_ratings_[id] = rater_.rate_node(id);
}

std::vector<NodeId> SpeedField::nodes_over(uint32_t tile) const {
  if (!map().has_nodes()) return {};
  const uint32_t side = kLeafTileSide << part_shift_;
  return map().nodes_near(centre({tile % tile_columns_ * side, tile / tile_columns_ * side, side}),
                          side * part_metres_ / 2 + 2 * kDeckSpacing);
}

}  // namespace underfoot
