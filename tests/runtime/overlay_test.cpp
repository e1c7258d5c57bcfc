// Queries add whatever overlay is published, and take each answer wholly from one.
#include <gtest/gtest.h>

#include <atomic>
#include <random>
#include <thread>

#include "base/error.hpp"
#include "runtime/api/handles.hpp"
#include "shm/overlay_writer.hpp"
#include "tests/runtime/hazard_site.hpp"
#include "tests/support/files.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing::overlay_test {
namespace {

/// Leaves of 2 m, which begin off the origin and end inside a tile.
constexpr Box kSite{-40, 16, 260, 216};
constexpr LeafGrid kGrid{1, {-20, 8, 130, 108}};
constexpr double kDeckZ = 9, kTunnelZ = -6;

double ground_z(double x, double y) {
  return x / 128 + y / 64;
}

/// At a corner. The first blocks are planes, which need no record, and the last span over 64 m.
int32_t river_height(uint32_t x, uint32_t y) {
  if (x <= 16) return static_cast<int32_t>(32 * x + 16 * y);
  return static_cast<int32_t>((x / 3 + 2 * (y / 5)) % 7 * (x > 144 ? 32768 : 256));
}

std::span<const uint32_t> river_words() {
  static const RiverHeightTable kTable = table_of(kGrid, river_height);
  return kTable.words();
}

void write_site(const std::filesystem::path& path) {
  const auto only_where = [](bool there, int code) {
    return uint16_t(there ? code : cell::kAbsent);
  };
  const AnalyticTerrain terrain{
      // Cells are smaller than leaves in the west, and larger in the east.
      {{{kSite.xmin, kSite.ymin, 128, kSite.ymax}, 0},
       {{128, kSite.ymin, kSite.xmax, kSite.ymax}, 2}},
      {{ground_z, [](double x, double) { return uint16_t(x < 100 ? 2 : 5); }},
       {[](double, double) { return kDeckZ; },
        [&](double x, double) { return only_where(x > 50 && x < 90, 1 | cell::kDeck); }},
       {[](double, double) { return kTunnelZ; },
        [&](double, double y) { return only_where(y > 90 && y < 120, 3 | cell::kUnderground); }}}};
  const auto leaf = [](uint32_t, uint32_t) {
    return Leaf{0, 6000, 0, 0, 0, Leaf::kGround | Leaf::kRiver};
  };
  write_hazard_site(path, terrain, kGrid, leaf, river_height);
}

/// Tiles that are empty, full and mixed.
struct RandomLeaves {
  explicit RandomLeaves(std::mt19937_64& random) {
    for (uint32_t tile = 0; tile < kGrid.tiles(); ++tile) {
      const auto kind = random() % 4;
      tiles.push_back(kind == 0   ? LeafSetView::kNone
                      : kind == 1 ? LeafSetView::kAll
                                  : masks.size());
      for (uint64_t& mask : masks.emplace_back()) mask = random();
    }
    for (uint32_t number = 0; (number += 1 + random() % 40) < kGrid.tiles() * kLeavesPerTile;) {
      DividedLeaf& leaf = divided.emplace_back(DividedLeaf{number});
      for (uint16_t& row : leaf.dry_rows) row = random();
    }
  }
  LeafSetView view() const { return {tiles, masks}; }

  std::vector<uint32_t> tiles;
  std::vector<TileMasks> masks;
  std::vector<DividedLeaf> divided;
};

struct RandomOverlay {
  explicit RandomOverlay(uint64_t seed) {
    std::mt19937_64 random(seed);
    const auto between = [&](double low, double high) {
      return std::uniform_real_distribution(low, high)(random);
    };
    for (int set = 0; set < 4; ++set) sets.emplace_back(random);
    for (size_t flood = random() % 4; flood > 0; --flood) {
      floods.push_back({between(0, 11), random() % 2 == 0, sets[flood].view(), sets[flood].divided,
                        river_words()});
    }
    for (size_t count = random() % 3 * 45; count > 0; --count) {
      const Point centre{std::round(between(-60, 280)), std::round(between(0, 230))};
      const double reach = count == 80 ? 700 : std::round(between(1, 12));
      SurfacePatch& patch = patches.emplace_back();
      patch.bounds = Box{centre.x, centre.y, centre.x, centre.y}.grown(reach);
      if (random() % 2 == 0) patch.centre = centre, patch.radius = reach;
      if (random() % 3 == 0 || count == 80) patch.z_low = 7;
      if (random() % 2 == 0) patch.material = 11;
      patch.friction = static_cast<float>(between(0, 1));
    }
    content = {floods, random() % 4 != 0 ? sets[0].view() : LeafSetView{}, patches,
               static_cast<float>(random() % 3) / 2};
  }

  std::vector<RandomLeaves> sets;
  std::vector<FloodView> floods;
  std::vector<SurfacePatch> patches;
  OverlayContent content;
};

class Overlay : public ::testing::Test {
 protected:
  static uf::Terrain open_site(const ScratchDir& dir) {
    write_site(dir / "site.ufdb");
    return uf::Terrain::open(dir / "site.ufdb");
  }

  void publish(const OverlayContent& content, uint32_t generation,
               const std::function<void()>& after_store = {}) const {
    publish_overlay(terrain.get()->host->view(), content, generation, after_store);
  }

  /// What the contract says of a surface, worked out with no index or memory.
  uf_sample expected(const OverlayContent& content, uint32_t generation, double x, double y,
                     uf_sample bare) const {
    const LeafIndex leaf{std::min(uint32_t((x - kSite.xmin) / 2), kGrid.columns() - 1),
                         std::min(uint32_t((y - kSite.ymin) / 2), kGrid.rows() - 1)};
    const uint32_t tile = kGrid.tile_of(leaf);
    const Point in{std::min((x - kSite.xmin) / 2 - leaf.x, 1 - 1e-9),
                   std::min((y - kSite.ymin) / 2 - leaf.y, 1 - 1e-9)};
    const auto along_row = [&](uint32_t row) {
      return std::lerp(river_height(leaf.x, row), river_height(leaf.x + 1, row), in.x) / 1024;
    };
    const double river = std::lerp(along_row(leaf.y), along_row(leaf.y + 1), in.y);
    for (const FloodView& flood : content.floods) {
      const double water = flood.height + (flood.is_stage ? river : 0);
      if (bare.z == kTunnelZ || !flood.wet.holds(tile, leaf) || water <= bare.z) continue;
      const uint32_t number = overlay_number(kGrid, leaf);
      const auto divided =
          std::ranges::lower_bound(flood.divided, number, {}, &DividedLeaf::number);
      if (divided != flood.divided.end() && divided->number == number &&
          divided->is_dry(uint32_t(16 * in.x), uint32_t(16 * in.y))) {
        continue;
      }
      bare.water_depth = std::max(bare.water_depth, static_cast<float>(water - bare.z));
      bare.overlay = UF_FLOODED;
    }
    const float wetness = bare.overlay == UF_FLOODED ? 1 : content.wetness;
    if (bare.z != kTunnelZ && bare.z != kDeckZ && content.burned.holds(tile, leaf)) {
      bare.overlay |= UF_BURNED;
    }
    const SurfacePatch* top = nullptr;
    for (const SurfacePatch& patch : content.patches) {
      const bool inside = patch.radius == 0
                              ? patch.bounds.contains({x, y})
                              : std::hypot(x - patch.centre.x, y - patch.centre.y) <= patch.radius;
      if (inside && bare.z >= patch.z_low) top = &patch;
    }
    const bool own_friction = top != nullptr && top->material == SurfacePatch::kKeepsMaterial;
    if (top != nullptr) bare.overlay |= UF_PATCHED;
    if (top != nullptr && !own_friction) bare.material = top->material;
    const uf_material material = terrain.material(bare.material);
    bare.friction = own_friction
                        ? top->friction
                        : material.friction * (1 - wetness) + material.friction_wet * wetness;
    bare.generation = generation;
    return bare;
  }

  /// Wheels on a path, then points on whole metres, rim and corners among them.
  void choose_points(size_t count) {
    std::mt19937 random(5);
    for (size_t at = 0; at < count; ++at) {
      const double along = static_cast<double>(at) / static_cast<double>(count);
      const bool driven = along < 0.5;
      x.push_back(driven ? -30 + 560 * along + 2.7 * (at % 2 != 0)
                         : kSite.xmin + double(random() % 301));
      y.push_back(driven ? 60 + 200 * along + 1.6 * (at % 4 > 1)
                         : kSite.ymin + double(random() % 201));
      z_ref.push_back(std::array{20.0, 7.0, -5.0}[at / 40 % 3]);
    }
    x.back() = kSite.xmax, y.back() = kSite.ymax;
    for (size_t at = 0; at < count; ++at) bare.push_back(cursor.query(x[at], y[at], z_ref[at]));
  }

  /// The batch's answers, with the shape of the bare terrain.
  std::vector<uf_sample> query_batch() {
    const size_t n = x.size();
    std::vector<float> friction(n), depth(n);
    std::vector<uint16_t> material(n);
    std::vector<uint8_t> overlay(n);
    std::vector<uint32_t> status(n), generation(n);
    auto out = uf::sized<uf_samples>();
    out.friction = friction.data(), out.water_depth = depth.data(), out.material = material.data();
    out.overlay = overlay.data(), out.status = status.data(), out.generation = generation.data();
    cursor.query_batch(n, x.data(), y.data(), z_ref.data(), out);
    std::vector<uf_sample> samples = bare;
    for (size_t at = 0; at < n; ++at) {
      uf_sample& s = samples[at];
      s.friction = friction[at], s.water_depth = depth[at], s.material = material[at];
      s.overlay = overlay[at], s.status = status[at], s.generation = generation[at];
    }
    return samples;
  }

  /// Every bit, except that a depth may differ by what floats lose.
  static bool same(uf_sample a, const uf_sample& b) {
    if (std::abs(a.water_depth - b.water_depth) < 1e-4) a.water_depth = b.water_depth;
    return std::bit_cast<std::array<uint64_t, 8>>(a) == std::bit_cast<std::array<uint64_t, 8>>(b);
  }

  void expect_everywhere(const OverlayContent& content, uint32_t generation) {
    const auto batch = query_batch();
    for (size_t at = 0; at < x.size(); ++at) {
      const uf_sample right = expected(content, generation, x[at], y[at], bare[at]);
      ASSERT_TRUE(same(cursor.query(x[at], y[at], z_ref[at]), right)) << x[at] << ", " << y[at];
      ASSERT_TRUE(same(batch[at], right)) << "batch at " << x[at] << ", " << y[at];
      ASSERT_EQ(batch[at].water_depth, cursor.query(x[at], y[at], z_ref[at]).water_depth);
      flags_seen |= 1U << right.overlay;
    }
  }

  ScratchDir dir;
  uf::Terrain terrain = open_site(dir);
  uf::Cursor cursor = terrain.cursor();
  std::vector<double> x, y, z_ref;
  std::vector<uf_sample> bare;
  uint32_t flags_seen = 0;
};

TEST_F(Overlay, points_and_batches_give_what_was_published) {
  choose_points(3003);
  for (uint32_t generation = 1; generation <= 20; ++generation) {
    const RandomOverlay overlay(generation);
    publish(overlay.content, generation);
    expect_everywhere(overlay.content, generation);
    EXPECT_EQ(terrain.generation(), generation);
  }
  EXPECT_EQ(flags_seen, 0xFFU);
  publish({}, 21);
  expect_everywhere({}, 21);
}

TEST_F(Overlay, wheels_rays_and_columns_feel_it_and_the_outside_does_not) {
  const std::vector<uint32_t> all(kGrid.tiles(), LeafSetView::kAll);
  const FloodView flood{5, false, {all, {}}};
  publish({{&flood, 1}, {all, {}}, {}, 0}, 3);
  const double z = ground_z(64, 96);
  for (const int model : {UF_CONTACT_SINGLE_POINT, UF_CONTACT_FOUR_POINT, UF_CONTACT_ENVELOPING}) {
    const uf_contact contact =
        cursor.wheel_contact({sizeof(uf_wheel), {64, 96, z + 0.3}, {0, 1, 0}, 0.3, 0.2, model});
    EXPECT_NEAR(contact.water_depth, 5 - z, 0.01);
    EXPECT_EQ(contact.generation, 3U);
  }
  const uf_ray_hit hit = cursor.ray_cast({sizeof(uf_ray), {64, 96, 4}, {0, 0, -1}, 30, 0, 0});
  EXPECT_EQ(hit.overlay, UF_FLOODED | UF_BURNED);
  EXPECT_EQ(hit.friction, terrain.material(2).friction_wet);

  std::array<uf_sample, 3> column{};
  ASSERT_EQ(cursor.query_all(64, 96, column.data(), 3), 3U);
  EXPECT_EQ(column[0].overlay + column[2].overlay, 0);
  EXPECT_EQ(column[1].water_depth, 5 - z);
  EXPECT_EQ(cursor.query(-41, 50).overlay, 0);
  EXPECT_EQ(cursor.query(NAN, 50).generation, 3U);
  cursor.set_frame(64, 96, 100, 1);
  EXPECT_EQ(cursor.query(0, 0, -96).water_depth, 5 - z);
}

TEST_F(Overlay, a_writer_that_dies_after_any_store_leaves_one_whole_overlay) {
  choose_points(400);
  const RandomOverlay before(2), lost(3), after(5);
  for (int stores = 1; stores <= 5; ++stores) {
    publish(before.content, 7);
    int left = stores;
    const auto die = [&] {
      if (--left == 0) throw Error("killed");
    };
    EXPECT_THROW(publish(lost.content, 8, die), Error);
    expect_everywhere(stores < 5 ? before.content : lost.content, stores < 5 ? 7 : 8);
    // A server that restarts without a journal may use the same generation for another state.
    publish(after.content, 8);
    expect_everywhere(after.content, 8);
  }
}

TEST_F(Overlay, a_client_querying_during_ten_thousand_publications_never_sees_a_mixed_one) {
  constexpr uint32_t kPublications = 10'000, kKinds = 7;
  choose_points(192);
  std::vector<std::unique_ptr<RandomOverlay>> overlays;
  for (uint32_t kind = 0; kind < kKinds; ++kind)
    overlays.push_back(std::make_unique<RandomOverlay>(kind));
  publish(overlays[1]->content, 1);
  std::atomic<uint64_t> answers = 0;
  std::jthread writer([&](const std::stop_token& stop) {
    for (uint32_t generation = 2; generation <= kPublications; ++generation) {
      publish(overlays[generation % kKinds]->content, generation);
      while (answers < generation && !stop.stop_requested()) std::this_thread::yield();
    }
  });
  for (uint32_t last = 0; last < kPublications;) {
    const auto batch = query_batch();
    for (size_t at = 0; at < x.size(); ++at, ++answers) {
      for (uf_sample sample : {batch[at], cursor.query(x[at], y[at], z_ref[at])}) {
        const bool unknown = (sample.status & UF_OVERLAY_UNKNOWN) != 0;
        sample.status &= ~uint32_t{UF_OVERLAY_UNKNOWN};
        const OverlayContent& content = overlays[sample.generation % kKinds]->content;
        ASSERT_TRUE(
            same(sample, unknown ? bare[at]
                                 : expected(content, sample.generation, x[at], y[at], bare[at])));
        last = std::max(last, sample.generation);
      }
    }
  }
}

TEST_F(Overlay, a_reader_that_is_always_overtaken_says_so) {
  publish({{}, {}, {}, 1}, 1);
  const TerrainView& view = terrain.get()->host->view();
  view.overlays[OverlayStamp{view.header->overlay.get()}.buffer()].head->stamp.set(0);
  const uf_sample sample = cursor.query(0, 64);
  EXPECT_EQ(sample.status, UF_OVERLAY_UNKNOWN);
  EXPECT_EQ(sample.z, 1);
  EXPECT_EQ(sample.friction, analytic_friction(2));
}

TEST_F(Overlay, content_past_the_reserve_is_refused) {
  const LeafGrid large{0, {0, 0, 8192, 8192}};
  const std::vector<uint32_t> mixed(large.tiles(), 0);
  const FloodView flood{1, false, {mixed, {}}};
  EXPECT_NO_THROW(check_overlay_fits(large, {{&flood, 1}, {}, {}, 0}));
  EXPECT_THROW(check_overlay_fits(large, {{&flood, 1}, flood.wet, {}, 0}), Error);
}

TEST_F(Overlay, resident_pages_are_those_that_were_asked_about) {
  cursor.query(70, 20);
  uf_page page{};
  size_t count = 0;
  ASSERT_EQ(uf_resident_pages(terrain.get(), &page, 1, &count), UF_OK);
  EXPECT_EQ(count, 1U);
  EXPECT_EQ(std::vector(page.bounds, page.bounds + 4), std::vector<double>({64, 0, 128, 64}));
}

}  // namespace
}  // namespace underfoot::testing::overlay_test
