#include "compiler/readers/cloud/blocks.hpp"

#include "compiler/readers/cloud/decks.hpp"

namespace underfoot::cloud {
namespace {

/// A block is about this many pitches wide, and its margin four.
constexpr double kBlockPitches = 192;
constexpr int64_t kMarginsInSide = 48;
/// In metres.
constexpr double kWidestBlock = 2048;
/// In steps. Every side is this times a whole number, so it can be halved ten times.
constexpr int64_t kNarrowestBlock = 1024;
constexpr size_t kMostBlockPoints = 200'000;

int64_t block_side(const SurfaceRules& rules) {
  const int64_t wanted = rules.steps.count(std::min(kBlockPitches * rules.pitch, kWidestBlock));
  return (wanted / kNarrowestBlock + 1) * kNarrowestBlock;
}

/// Pages are built row by row, so each block is made once if two rows of blocks fit.
uint64_t cache_bytes(const SpotBox& bounds, int64_t side) {
  constexpr uint64_t kMegabyte = 1 << 20, kUsualBlock = 2 * kMegabyte;
  return std::clamp(2 * uint64_t(bounds.longer_side() / side + 2) * kUsualBlock, 96 * kMegabyte,
                    384 * kMegabyte);
}

}  // namespace

uint64_t Block::cost() const {
  constexpr uint64_t kOverhead = 1024;
  return kOverhead + (ground ? ground->bytes() : 0) + (deck ? deck->bytes() : 0) +
         lines.capacity() * sizeof(BreakLine);
}

Blocks::Blocks(std::shared_ptr<const PointStore> store, const SurfaceRules& rules,
               const std::vector<SpotBox>& area)
    : store_(std::move(store)),
      rules_(rules),
      side_(block_side(rules)),
      area_(area),
      bounds_(area_.box()),
      cache_(cache_bytes(bounds_, side_)) {}

std::shared_ptr<const Block> Blocks::find(Spot p) const {
  for (int64_t side = side_;; side /= 2) {
    std::shared_ptr<const Block> block = block_of(square_at(p, side));
    if (block->ground) return block;
  }
}

std::shared_ptr<const Block> Blocks::block_of(const SpotBox& square) const {
  return cache_.get(square, [&] { return make(square); });
}

std::shared_ptr<const Block> Blocks::make(const SpotBox& square) const {
  auto block = std::make_shared<Block>();
  block->box = square;
  const int64_t side = square.longer_side() + 1, max_edge = rules_.steps.count(rules_.max_edge);
  TinInput input{square, max_edge, rules_.ground, std::min(side / kMarginsInSide, max_edge), {}};
  const bool can_split = side > side_ / kNarrowestBlock;
  if (!store_->gather(square.grown(input.margin), rules_.ground | kDeck, input.points,
                      can_split ? kMostBlockPoints : SIZE_MAX))
    return block;
  std::erase_if(input.points, [](const CloudPoint& p) { return p.kind == kDeck; });
  PointFinder finder(*store_);
  block->ground.emplace(input, finder);
  if (const auto deck = deck_input(square, input.margin, rules_, *store_, finder)) {
    block->deck.emplace(*deck, finder);
    add_meeting_lines(*block->deck, *block->ground, square, rules_, block->lines);
  }
  for (const std::optional<Tin>* tin : {&block->ground, &block->deck}) {
    if (!tin->has_value()) continue;
    for (const auto& [facet, is_rim] : (*tin)->borders()) {
      block->lines.push_back({rules_.steps.point(facet.corners[0].at),
                              rules_.steps.point(facet.corners[1].at), is_rim});
    }
  }
  return block;
}

void Blocks::for_each(const SpotBox& box, Spot near,
                      const std::function<bool(const Block&)>& visit) const {
  const SpotBox both = box.clipped(bounds_);
  if (both.empty()) return;
  descend(square_at({both.x0, both.y0}, side_).joined(square_at({both.x1, both.y1}, side_)), both,
          near, visit);
}

/// `squares` is one block, or a rectangle of whole ones of the full size.
bool Blocks::descend(const SpotBox& squares, const SpotBox& box, Spot near,
                     const std::function<bool(const Block&)>& visit) const {
  if (!squares.touches(box) || !area_.touches(squares.clipped(box))) return true;
  const int64_t width = squares.x1 - squares.x0 + 1, height = squares.y1 - squares.y0 + 1;
  int64_t unit = side_;
  if (width == height && width <= side_) {
    const std::shared_ptr<const Block> block = block_of(squares);
    if (block->ground) return visit(*block);
  }
  if (std::max(width, height) <= side_) unit = 1;
  std::array halves{squares, squares};
  if (width >= height) {
    halves[1].x0 += width / unit / 2 * unit, halves[0].x1 = halves[1].x0 - 1;
  } else {
    halves[1].y0 += height / unit / 2 * unit, halves[0].y1 = halves[1].y0 - 1;
  }
  if (halves[1].contains(squares.nearest(near))) std::swap(halves[0], halves[1]);
  return descend(halves[0], box, near, visit) && descend(halves[1], box, near, visit);
}

}  // namespace underfoot::cloud
