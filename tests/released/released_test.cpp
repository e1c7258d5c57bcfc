// The files of this folder stand for all that users have stored with a released program.
#include <gmock/gmock.h>

#include <cmath>
#include <sstream>

#include "format/database.hpp"
#include "format/deck_network.hpp"
#include "format/hazard_parts.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing {
namespace {

std::filesystem::path released(const std::string& name = "") {
  return source_path("tests/released") / name;
}

Words split(const std::string& text, char separator) {
  Words parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// Words must be equal, except that NUMBER~TOLERANCE stands for a range.
bool agrees(const std::string& answer, const std::string& pinned) {
  return std::ranges::equal(
      split(answer, ' '), split(pinned, ' '), [](const std::string& ours, const std::string& word) {
        const size_t mark = word.find('~');
        if (mark == std::string::npos || ours.find('~') == std::string::npos) return ours == word;
        return std::abs(std::stod(ours) - std::stod(word)) <= std::stod(word.substr(mark + 1));
      });
}

TEST(ReleasedFiles, give_the_answers_that_their_release_gave) {
  const std::string text = read_file(released("answers.txt"));
  const Finished run = run_process({UNDERFOOT_ASK}, {.input = text, .folder = released()});
  ASSERT_EQ(run.status, 0) << run.err;
  const Words pinned = split(text, '\n'), answers = split(run.out, '\n');
  ASSERT_EQ(answers.size(), pinned.size());
  for (size_t i = 0; i < pinned.size(); ++i) {
    EXPECT_TRUE(agrees(answers[i], pinned[i]))
        << "answers.txt:" << i + 1 << "\n was " << pinned[i] << "\n is  " << answers[i];
  }
}

TEST(ReleasedFiles, have_every_page_and_part_readable) {
  for (const std::string name : {"linear", "smooth", "layers", "no_tree"}) {
    SCOPED_TRACE(name);
    const Database database(released(name + ".ufdb"));
    for (const PageEntry& entry : database.pages()) {
      Page page;
      database.read_page(entry, page);
      EXPECT_EQ(page.sheets.size(), entry.sheets);
    }
    const HazardHead head = read_hazard_head(database);
    EXPECT_EQ(head.river_leaves == 0, name == "no_tree");
    if (name == "no_tree") continue;
    size_t tiles = 0;
    read_leaf_tiles(database, [&](uint32_t /*tile*/, const LeafTile& /*leaves*/) { ++tiles; });
    EXPECT_EQ(tiles, name == "layers" ? 1 : 4);
    EXPECT_EQ(read_river_heights(database).size(), head.river_height_words);
    EXPECT_FALSE(read_deck_network(database, head.grid).nodes.empty());
  }
}

TEST(ReleasedLayout, saved_as_windows_1252_opens_after_the_step_that_the_changelog_gives) {
  const ScratchDir folder;
  const auto old = folder.write("old.toml",
                                "[[material]]\nname = \"Gr\xFCn\"\nlike = \"grass\"\n"
                                "[[source]]\ncourse = \"grade\"\nmaterial = \"Gr\xFCn\"\n");
  const Finished refused = run_underfoot({"compile", old, "-o", folder / "site.ufdb"});
  EXPECT_THAT(refused.err, ::testing::HasSubstr("save the file as UTF-8"));

  const Finished converted = run_process({"iconv", "-f", "WINDOWS-1252", "-t", "UTF-8", old});
  const Finished run = run_underfoot(
      {"compile", folder.write("new.toml", converted.out), "-o", folder / "site.ufdb"});
  ASSERT_EQ(run.status, 0) << run.err;
  const uf::Terrain terrain = uf::Terrain::open(folder / "site.ufdb");
  EXPECT_STREQ(terrain.material(terrain.cursor().query(5, 0).material).name, "Grün");
}

/// A point of site/layout.toml, in metres from its south-west corner.
struct Truth {
  const char* what;
  double x, y;
  std::vector<double> heights;  ///< Of every layer, lowest first.
  const char* top_material;
};

double valley(double x, double y) {
  return 100 + x / 100 + std::abs(y - 64) / 8;
}

TEST(ReleasedLayout, compiles_to_the_terrain_that_it_describes) {
  const ScratchDir folder;
  const Finished run =
      run_underfoot({"compile", released("site/layout.toml"), "-o", folder / "site.ufdb"});
  ASSERT_EQ(run.status, 0) << run.err;
  const uf::Terrain terrain = uf::Terrain::open(folder / "site.ufdb");
  const uf_info info = terrain.info();
  EXPECT_STREQ(info.crs, "EPSG:32632");
  EXPECT_THAT(info.origin, ::testing::ElementsAre(500000, 5400000, 100));
  EXPECT_EQ(info.base_spacing, 2);
  EXPECT_EQ(info.finest_spacing, 0.125);
  EXPECT_EQ(info.surface, UF_SURFACE_LINEAR);
  EXPECT_EQ(terrain.hazards().leaf_spacing, 2);
  EXPECT_TRUE(terrain.hazards().has_rivers);

  const double world = uf::Terrain::open(released("endless.ufdb")).cursor().query(4, 4).z;
  const uf::Terrain stored = uf::Terrain::open(released("layers.ufdb"));
  std::vector<Truth> truths{
      {"raster classes", 40.3, 110.6, {valley(40.3, 110.6)}, "forest"},
      {"polygon by field", 88, 32, {valley(88, 32)}, "sand"},
      {"own material", 112, 32, {valley(112, 32)}, "loam"},
      {"filled void", 24, 44, {valley(24, 44)}, "gravel"},
      {"image", 14, 115, {111.5}, "concrete"},
      {"deck, without the sign", 66, 63.5, {valley(66, 63.5), 104.66}, "steel"},
      {"deck, without the lamp", 62, 74, {valley(62, 74), 104.62}, "steel"},
      {"tunnel", 104, 110, {100, valley(104, 110)}, "grass"},
      {"road", 11, 10.3, {valley(11, 10.3) + 0.15}, "cobble"},
      {"world", 120, 8, {world + 95}, "forest"},
      {"step", 41, 10, {valley(41, 10) + 0.25}, "grass"},
      {"pothole", 49, 10, {valley(49, 10) - 0.125}, "grass"},
      {"washboard's crest", 77, 10, {valley(77, 10) + 0.1}, "grass"},
      {"washboard's trough", 78, 10, {valley(78, 10)}, "grass"},
      {"grade", 93, 10, {valley(93, 10) + 0.3}, "grass"}};
  // A seeded lane has no formula, so the released database stands in for one.
  for (const double x : {26, 27, 28, 29, 30}) {
    truths.push_back(
        {"rough lane", x, 10, {stored.cursor().query(500000 + x, 5400010).z}, "grass"});
  }
  for (int step = 0; step < 100; ++step) {
    const double x = 30 + 0.27 * step, y = 20 + 0.71 * step;
    truths.push_back({"valley", x, y, {valley(x, y)}, "grass"});
  }

  uf::Cursor cursor = terrain.cursor();
  for (const Truth& truth : truths) {
    SCOPED_TRACE(truth.what);
    std::array<uf_sample, UF_MAX_SURFACES> layers{};
    const size_t count =
        cursor.query_all(500000 + truth.x, 5400000 + truth.y, layers.data(), layers.size());
    ASSERT_EQ(count, truth.heights.size());
    for (size_t i = 0; i < count; ++i) EXPECT_NEAR(layers.at(i).z, truth.heights[i], 0.02);
    EXPECT_STREQ(terrain.material(layers.at(count - 1).material).name, truth.top_material);
  }
  EXPECT_EQ(cursor.query(500024, 5400044).status, UF_FILLED);

  const uf_material loam = terrain.material(terrain.find_material("loam"));
  EXPECT_THAT((std::vector{loam.friction, loam.friction_wet, loam.rolling_resistance,
                           loam.vegetation, loam.soil_n, loam.soil_kc, loam.soil_kphi,
                           loam.soil_cohesion, loam.soil_friction_angle, loam.soil_shear_modulus}),
              ::testing::ElementsAre(0.625, 0.375, 0.0625, 0.125, 0.75, 5000, 1500000, 1700,
                                     ::testing::FloatEq(M_PI / 6), 0.03125));
}

}  // namespace
}  // namespace underfoot::testing
