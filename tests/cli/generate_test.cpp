// `underfoot generate`, and the other commands on what it makes, as a user runs them.

#include <gmock/gmock.h>

#include <iterator>
#include <sstream>

#include "compiler/geo/gdal.hpp"
#include "format/database.hpp"
#include "format/database_writer.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace underfoot::testing::generate_test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class GenerateCommand : public ::testing::Test {
 protected:
  Finished run(const Words& words) const {
    Finished finished = run_underfoot(words, {.folder = folder_.path()});
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished;
  }
  std::string refusal(const Words& words) const {
    return refusal_of(words, {.folder = folder_.path()});
  }

  /// The pixel that holds a point, as GDAL has it.
  double pixel(const fs::path& file, double x, double y) const {
    const gdal::Dataset dataset = gdal::open(folder_ / file, GDAL_OF_RASTER);
    std::array<double, 6> t{};
    EXPECT_EQ(GDALGetGeoTransform(dataset.get(), t.data()), CE_None);
    double value = 0;
    EXPECT_EQ(GDALRasterIO(GDALGetRasterBand(dataset.get(), 1), GF_Read,
                           static_cast<int>((x - t[0]) / t[1]), static_cast<int>((y - t[3]) / t[5]),
                           1, 1, &value, 1, 1, GDT_Float64, 0, 0),
              CE_None);
    return value;
  }

  ScratchDir folder_;
};

TEST_F(GenerateCommand, writes_a_layout_that_compiles_as_it_is) {
  run({"generate", "-o", "new/hills", "--size", "400", "--spacing", "5", "--relief", "30"});
  EXPECT_EQ(run({"compile", "new/hills/layout.toml", "-o", "hills.ufdb"}).err, "");
  run({"verify", "hills.ufdb", "--against", "new/hills/layout.toml"});
  std::string points = "x,y\n";
  for (int k = 0; k <= 80; ++k) {
    points += std::to_string(5 * k) + "," + std::to_string(5 * (k * 37 % 81)) + "\n";
  }
  folder_.write("points.csv", points);
  const std::vector<Words> rows =
      csv_rows(run({"query", "hills.ufdb", "--points", "points.csv"}).out);
  ASSERT_EQ(rows.size(), 82U);
  int wet = 0;
  for (size_t k = 1; k < rows.size(); ++k) {
    const double x = std::stod(rows[k][0]), y = std::stod(rows[k][1]);
    EXPECT_NEAR(std::stod(rows[k][2]), pixel("new/hills/elevation.tif", x, y), 0.001);
    EXPECT_EQ(rows[k].back(), "ok");
    wet += rows[k][6] == "water" ? 1 : 0;
  }
  EXPECT_GT(wet, 5);
  EXPECT_LT(wet, 40);
}

TEST_F(GenerateCommand, gives_the_same_bytes_for_any_thread_count) {
  run({"generate", "-o", "one", "--size", "512", "--threads", "1"});
  run({"generate", "-o", "many", "--size", "512", "--threads", "8"});
  run({"generate", "-o", "other", "--size", "512", "--seed", "2"});
  for (const char* name : {"elevation.tif", "landcover.tif", "rivers.tif", "layout.toml"}) {
    EXPECT_TRUE(read_file(folder_ / "one" / name) == read_file(folder_ / "many" / name)) << name;
  }
  EXPECT_FALSE(read_file(folder_ / "one/elevation.tif") ==
               read_file(folder_ / "other/elevation.tif"));
}

TEST_F(GenerateCommand, keeps_a_layout_that_was_edited) {
  run({"generate", "-o", ".", "--size", "128"});
  EXPECT_EQ(run({"generate", "-o", ".", "--size", "128", "--seed", "2"}).err, "");
  std::string edited = "# mine\n" + read_file(folder_ / "layout.toml") + "# mine too\n";
  folder_.write("layout.toml", edited);
  EXPECT_THAT(run({"generate", "-o", ".", "--size", "128"}).err, HasSubstr("is kept"));
  EXPECT_EQ(read_file(folder_ / "layout.toml"),
            edited.replace(edited.find("--seed 2"), 8, "--seed 1"));
}

TEST_F(GenerateCommand, the_layout_records_a_command_that_makes_it_again) {
  run({"generate", "-o", "first", "--size", "130", "--seed", "18446744073709551615", "--mountains",
       "1.3", "--water", "0.55", "--climate", "-0.25"});
  const std::string layout = read_file(folder_ / "first/layout.toml");
  const size_t start = layout.find("generate --seed 18446744073709551615 ");
  ASSERT_NE(start, layout.npos) << layout;
  std::istringstream line(layout.substr(start, layout.find('\n') - start) + " -o again");
  run(Words(std::istream_iterator<std::string>(line), {}));
  for (const char* name : {"elevation.tif", "landcover.tif", "rivers.tif", "layout.toml"}) {
    EXPECT_TRUE(read_file(folder_ / "first" / name) == read_file(folder_ / "again" / name)) << name;
  }
}

TEST_F(GenerateCommand, keeps_a_raster_that_it_did_not_make) {
  run({"generate", "--endless", "-o", "world.ufdb"});
  run({"export", "world.ufdb", "-o", "elevation.tif", "--bounds", "0,0,8,8"});
  const std::string mine = read_file(folder_ / "elevation.tif");
  EXPECT_THAT(refusal({"generate", "-o", ".", "--size", "128"}), HasSubstr("would be lost"));
  EXPECT_TRUE(read_file(folder_ / "elevation.tif") == mine);
}

TEST_F(GenerateCommand, refuses_bad_options_and_writes_nothing) {
  EXPECT_THAT(refusal({"generate", "-o", "a", "--water", "1.5"}), HasSubstr("--water: 1.5"));
  EXPECT_THAT(refusal({"generate", "-o", "a", "--erode", "-5"}), HasSubstr("--erode"));
  EXPECT_THAT(refusal({"generate", "-o", "a", "--spacing", "0.01"}), HasSubstr("409600 x 409600"));
  EXPECT_THAT(refusal({"generate", "-o", "a", "--relief", "9", "--mountains", "1"}),
              HasSubstr("give one"));
  EXPECT_THAT(refusal({"generate", "-o", "a.ufdb"}), HasSubstr("--endless"));
  EXPECT_THAT(refusal({"generate", "--endless", "-o", "a", "--size", "9"}),
              HasSubstr("--size: does not apply"));
  EXPECT_THAT(refusal({"generate", "--endless", "-o", "a", "--spacing", "3"}),
              HasSubstr("0.25, 0.5, 1 or 2"));
  EXPECT_TRUE(fs::is_empty(folder_.path()));
  folder_.write("file", "mine");
  EXPECT_THAT(refusal({"generate", "-o", "file"}), HasSubstr("cannot be made a folder"));
}

TEST_F(GenerateCommand, an_endless_world_is_small_and_serves_queries_verifies_and_exports) {
  run({"generate", "--endless", "-o", "world.ufdb", "--seed", "7"});
  run({"generate", "--endless", "-o", "again.ufdb", "--seed", "7"});
  EXPECT_EQ(read_file(folder_ / "world.ufdb"), read_file(folder_ / "again.ufdb"));
  EXPECT_LT(fs::file_size(folder_ / "world.ufdb"), 4096U);
  EXPECT_THAT(run({"info", "world.ufdb", "--json"}).out, HasSubstr("\"bounds\":null"));
  run({"verify", "world.ufdb"});

  const std::string answer = run({"query", "world.ufdb", "-10000020", "10000030"}).out;
  EXPECT_EQ(csv_rows(answer).at(1).back(), "ok");
  const Served server(folder_ / "world.ufdb", {"--memory", "8M"});
  EXPECT_EQ(run({"query", "--attach", server.name(), "-10000020", "10000030"}).out, answer);

  run({"export", "world.ufdb", "-o", "window.tif", "--bounds",
       "-10000100,10000000,-10000000,10000100"});
  EXPECT_NEAR(pixel("window.tif", -10000020, 10000030), std::stod(csv_rows(answer).at(1)[2]), 1e-4);
  EXPECT_THAT(refusal({"export", "world.ufdb", "-o", "all.tif"}), HasSubstr("--bounds"));
}

TEST_F(GenerateCommand, a_world_of_an_unknown_version_is_not_taken_for_sound) {
  run({"generate", "--endless", "-o", "world.ufdb"});
  TerrainDescription newer = Database(folder_ / "world.ufdb").terrain();
  newer.recipe[0] = 9;
  DatabaseWriter(folder_ / "world.ufdb", newer).commit();
  EXPECT_THAT(refusal({"query", "world.ufdb", "0", "0"}), HasSubstr("version 9"));
  const Finished verified = run_underfoot({"verify", folder_ / "world.ufdb"});
  EXPECT_NE(verified.status, 0);
  EXPECT_THAT(verified.out + verified.err, HasSubstr("version 9"));
}

}  // namespace
}  // namespace underfoot::testing::generate_test
