// scan, verify and export, as a user runs them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace underfoot::testing::scan_verify_export_test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using ::testing::HasSubstr;

/// A DEM at UTM coordinates with an odd pixel size, flat in the west.
std::string dem_text() {
  std::string text =
      "ncols 200\nnrows 120\nxllcenter 500000.1\nyllcenter 4400000.7\ncellsize 0.9\n";
  for (int row = 0; row < 120; ++row) {
    for (int column = 0; column < 200; ++column) {
      const double wave = column > 140 ? std::sin(column / 2.0) * std::cos(row / 3.0) : 0;
      text += std::to_string(100 + 0.01 * column + wave) + "\n";
    }
  }
  return text;
}

class Tools : public ::testing::Test {
 protected:
  Tools() { dir_.write("dem.asc", dem_text()); }

  ProcessOptions here() const { return {.folder = dir_.path()}; }
  Finished run(const Words& words) const { return run_underfoot(words, here()); }
  std::string refusal(const Words& words) const { return refusal_of(words, here()); }
  json result_of(Words words, int status = 0) const {
    words.emplace_back("--json");
    const Finished finished = run(words);
    EXPECT_EQ(finished.status, status) << finished.err;
    return json::parse(finished.out);
  }
  json compiled(Words words) const {
    words.insert(words.begin(), {"compile", "-o", "site.ufdb"});
    const Finished finished = run(words);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return result_of({"info", "site.ufdb"});
  }

  ScratchDir dir_;
};

TEST_F(Tools, scan_writes_a_layout_that_compiles_as_the_tolerance_does_and_verify_agrees) {
  fs::create_directory(dir_ / "plans");
  const json scan = result_of({"scan", "dem.asc", "--tolerance", "0.05", "-o", "plans/site.toml"});
  const json direct = compiled({"dem.asc", "--tolerance", "0.05"});
  EXPECT_EQ(compiled({"plans/site.toml"})["content_hash"], direct["content_hash"]);
  EXPECT_EQ(scan["posts"], direct["posts"]);
  EXPECT_LT(scan["posts"], 200 * 120 * 2 / 3);
  EXPECT_NEAR(scan["bytes"].get<double>() / direct["bytes"].get<double>(), 1, 0.05);

  const json report = result_of({"verify", "site.ufdb", "--against", "plans/site.toml",
                                 "--error-map", "errors.tif", "--error-map", "errors.png"});
  EXPECT_EQ(report["ok"], true);
  EXPECT_EQ(report["against"]["tolerance"], 0.05);
  EXPECT_EQ(report["against"]["zones"].size(), direct["zones"].size());
  EXPECT_TRUE(fs::exists(dir_ / "errors.tif") && fs::exists(dir_ / "errors.png"));
}

TEST_F(Tools, scanning_its_own_layout_again_replaces_its_zones) {
  result_of({"scan", "dem.asc", "--tolerance", "0.05", "-o", "first.toml"});
  EXPECT_EQ(result_of({"scan", "first.toml", "--tolerance", "2", "-o", "second.toml"})["posts"],
            result_of({"scan", "dem.asc", "--tolerance", "2", "-o", "third.toml"})["posts"]);
}

TEST_F(Tools, scan_writes_a_file_for_each_of_the_users_zones) {
  dir_.write(
      "site.toml",
      "[[source]]\npath = 'dem.asc'\nmaterial = 'gravel'\n"
      "[[zone]]\nname = '../\"ford\"'\nbounds = [500010, 4400010, 500090, 4400090]\nspacing = 0.9\n"
      "[[zone]]\nbounds = [500140, 4400010, 500170, 4400050]\nspacing = 3.6\n");
  const json scan =
      result_of({"scan", "site.toml", "--tolerance", "0.05", "-o", "out.toml", "--zones", "a/b"});
  ASSERT_EQ(scan["zone_files"].size(), 2U);
  const json flat = json::parse(read_file(dir_ / "a/b/ford.json"));
  EXPECT_EQ(flat["name"], "../\"ford\"");
  EXPECT_EQ(flat["sources"], json::array({"dem.asc"}));
  EXPECT_EQ(flat["materials"][0]["name"], "gravel");
  EXPECT_NEAR(flat["height_range"][1].get<double>(), 101, 0.01);
  EXPECT_GT(flat["recommendation"]["spacing"], 3);
  const json rough = json::parse(read_file(dir_ / scan["zone_files"][1].get<std::string>()));
  EXPECT_EQ(rough["recommendation"]["spacing"], 0.9);
  EXPECT_GT(rough["errors"][0]["max_error"], 0.3);
  EXPECT_EQ(compiled({"out.toml"})["content_hash"],
            compiled({"site.toml", "--tolerance", "0.05"})["content_hash"]);
}

TEST_F(Tools, a_kerb_needs_no_zone_of_its_own_and_verify_needs_no_flag_again) {
  dir_.write(
      "kerb.obj",
      "v 0 0 0\nv 5.3 0 0\nv 5.3 8 0\nv 0 8 0\nv 5.3 0 0.15\nv 9 0 0.15\nv 9 8 0.15\nv 5.3 8 0.15\n"
      "f 1 2 3 4\nf 5 6 7 8\nf 2 5 8 3\n");
  const Finished scan =
      run({"scan", "kerb.obj", "--up", "z", "--tolerance", "0.01", "-o", "out.toml"});
  EXPECT_THAT(scan.out, HasSubstr("with 1 zone"));
  compiled({"kerb.obj", "--up", "z", "--units", "foot"});
  EXPECT_EQ(run({"verify", "site.ufdb", "--against", "kerb.obj"}).status, 0);
  dir_.write("kerb.obj", "v 0 0 0\nv 9 0 0\nv 9 8 0\nv 0 8 0\nf 1 2 3 4\n");
  EXPECT_EQ(run({"verify", "site.ufdb", "--against", "kerb.obj"}).status, 1);
}

TEST_F(Tools, scan_refuses_to_guess_or_to_overwrite_its_input) {
  EXPECT_THAT(refusal({"scan", "dem.asc", "-o", "out.toml"}), HasSubstr("--tolerance"));
  EXPECT_THAT(refusal({"scan", "dem.asc", "--tolerance", "0", "-o", "out.toml"}),
              HasSubstr("tolerance"));
  EXPECT_THAT(refusal({"scan", "dem.asc", "--tolerance", "1", "-o", "dem.asc"}),
              HasSubstr(".toml"));
  EXPECT_FALSE(fs::exists(dir_ / "out.toml"));
  const std::string layout = "# mine\n[[source]]\npath = 'dem.asc'\n";
  dir_.write("site.toml", layout);
  EXPECT_THAT(refusal({"scan", "site.toml", "--tolerance", "1", "-o", "./site.toml"}),
              HasSubstr("another"));
  EXPECT_EQ(read_file(dir_ / "site.toml"), layout);
}

TEST_F(Tools, verify_exits_one_over_tolerance_or_on_damage_and_two_on_bad_input) {
  compiled({"dem.asc", "--spacing", "3.6"});
  EXPECT_THAT(run({"verify", "site.ufdb"}).out, HasSubstr("site.ufdb: ok"));
  const json report =
      result_of({"verify", "site.ufdb", "--against", "dem.asc", "--tolerance", "0.05"}, 1);
  EXPECT_EQ(report["ok"], false);
  EXPECT_EQ(report["against"]["worst"].size(), 10U);
  EXPECT_GT(report["against"]["worst"][0]["x"], 500120);
  EXPECT_EQ(run({"verify", "site.ufdb", "--against", "dem.asc", "--tolerance", "2"}).status, 0);

  EXPECT_THAT(refusal({"verify", "site.ufdb", "--tolerance", "1"}), HasSubstr("--against"));
  EXPECT_THAT(refusal({"verify", "site.ufdb", "--error-map", "e.png"}), HasSubstr("--against"));
  EXPECT_THAT(refusal({"verify", "site.ufdb", "--against", "none.tif"}), HasSubstr("none.tif"));
  EXPECT_THAT(refusal({"verify", "none.ufdb"}), HasSubstr("none.ufdb"));
  EXPECT_THAT(refusal({"verify", "dem.asc"}), HasSubstr("not an Underfoot database"));

  const std::string bytes = read_file(dir_ / "site.ufdb");
  dir_.write("site.ufdb", bytes.substr(0, bytes.size() - 1));
  EXPECT_THAT(
      result_of({"verify", "site.ufdb", "--against", "dem.asc"}, 1)["damage"].get<std::string>(),
      HasSubstr("truncated"));
}

TEST_F(Tools, an_error_map_never_replaces_a_source) {
  compiled({"dem.asc"});
  result_of({"export", "site.ufdb", "-o", "dem.tif"});
  EXPECT_EQ(run({"verify", "site.ufdb", "--against", "dem.tif", "--tolerance", "0.001"}).status, 0);
  EXPECT_THAT(refusal({"verify", "site.ufdb", "--against", "dem.tif", "--error-map", "dem.tif"}),
              HasSubstr("dem.tif: is also an input"));
}

TEST_F(Tools, an_endless_world_is_exported_within_bounds_and_verified) {
  ASSERT_EQ(run({"generate", "--endless", "-o", "world.ufdb"}).status, 0);
  EXPECT_THAT(refusal({"export", "world.ufdb", "-o", "out.png"}), HasSubstr("--bounds"));
  EXPECT_THAT(refusal({"export", "world.ufdb", "-o", "out.tif", "--bounds", "-1e7,-1e7,1e7,1e7"}),
              HasSubstr("--spacing"));
  const Words part{"export", "world.ufdb", "--bounds", "-64,-32,64,32", "--spacing", "2", "-o"};
  const auto exported = [&](const std::string& name) {
    Words words = part;
    words.push_back(name);
    return result_of(words);
  };
  EXPECT_EQ(exported("out.tif")["columns"], 65);
  EXPECT_EQ(exported("out.png")["rows"], 32);
  EXPECT_EQ(exported("out.glb")["triangles"], 2 * 64 * 32);
  EXPECT_GT(result_of({"verify", "world.ufdb"})["seams"]["examined"], 1000);
}

}  // namespace
}  // namespace underfoot::testing::scan_verify_export_test
