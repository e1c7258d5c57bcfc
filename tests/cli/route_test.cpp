// `underfoot route`, and the files and coordinates that `drive` and `query` take.

#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace underfoot::testing::route_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// On UTM zone 33, 1 km wide. The equator meets the central meridian at 500000, 0, and there a
/// thousandth of a degree is 111.275 m east and 110.530 m north.
class Paths : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    folder_ = std::make_unique<ScratchDir>();
    std::string grid = "ncols 51\nnrows 51\nxllcenter 500000\nyllcenter 0\ncellsize 20\n";
    for (int post = 0; post < 51 * 51; ++post) {
      grid += std::to_string(std::abs(post % 51 - 25)) + (post % 51 == 50 ? "\n" : " ");
    }
    const Finished run = run_underfoot({"compile", folder_->write("valley.asc", grid),
                                        "--source-crs", "EPSG:32633", "-o", database()});
    ASSERT_EQ(run.status, 0) << run.err;
  }
  static void TearDownTestSuite() { folder_.reset(); }

  static std::string database() { return *folder_ / "valley.ufdb"; }
  static Words with(Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }
  static Words drive(const std::string& file, const Words& flags = {}) {
    return with({"drive", database(), "--path", file, "--speed", "50", "--rate", "10", "--unpaced",
                 "--strict"},
                flags);
  }

  static inline std::unique_ptr<ScratchDir> folder_;
};

constexpr char kGpxHead[] = "<?xml version='1.0' encoding='ISO-8859-1'?>\n<gpx version='1.1'>";
constexpr char kTrack[] =
    "<trk><name>S\xFC"
    "d</name><trkseg><trkpt lat='0.002' lon='15.001'><ele>-99</ele></trkpt></trkseg>"
    "<trkseg><trkpt lat='0.004' lon='15.003'/></trkseg></trk>";
constexpr char kOtherTrack[] = "<rte><rtept lat='1' lon='2'/><rtept lat='1' lon='3'/></rte>";

TEST_F(Paths, are_the_same_in_every_form) {
  const std::string line = R"({"type": "LineString", "coordinates": )";
  const std::string metres = "[[500111.275, 221.06], [500333.825, 442.12]]";
  const std::vector<std::pair<std::string, Words>> forms{
      {"Longitude (deg);Latitude [°]\r\n15,001;0,002\r\n15,003;0,004\r\n", {}},
      {"0.002 15.001\n0.004 15.003\n", {"--latlon"}},
      {"x,y,lat,lng\n1,2,0.002,15.001\n3,4,0.004,15.003\n", {"--latlon"}},
      {"15.001,0.002\n15.003,0.004\n", {"--crs", "EPSG:4326"}},
      {"500111.275,10000221.06\n500333.825,10000442.12\n", {"--crs", "EPSG:32733"}},
      {"\xEF\xBB\xBF" + line + "[[15.001, 0.002], [15.003, 0.004]]}", {}},
      {line + metres + "}", {}},
      {line + metres + R"(, "crs": {"type": "name", "properties": {"name": "EPSG:32633"}}})", {}},
      {std::string(kGpxHead) + "<wpt lat='9' lon='9'/>" + kTrack + "</gpx>", {}},
      {std::string(kGpxHead) + kOtherTrack + kTrack + "</gpx>", {"--track", "Süd"}},
      {std::string(kGpxHead) + kOtherTrack + kTrack + "</gpx>", {"--track", "2"}}};
  for (const auto& [text, flags] : forms) {
    const Finished run =
        run_underfoot(with({"query", database(), "--points", folder_->write("path", text)}, flags));
    const std::vector<Words> rows = csv_rows(run.out);
    ASSERT_EQ(rows.size(), 3) << text << run.err;
    EXPECT_NEAR(std::stod(rows[1][0]), 500111.275, 0.002) << text;
    EXPECT_NEAR(std::stod(rows[2][1]), 442.12, 0.002) << text;
    EXPECT_EQ(rows[1].back(), "ok") << text;
  }
  EXPECT_EQ(run_underfoot(drive(*folder_ / "path", {"--track", "2"})).status, 0);
  EXPECT_THAT(run_underfoot({"query", database(), "--points", *folder_ / "path", "--track", "2",
                             "--heights", "use"})
                  .out,
              HasSubstr(",below\n"));
  EXPECT_THAT(run_underfoot({"query", database(), "--latlon", "0.002", "15.001"}).out,
              HasSubstr("\n500111.27"));
}

TEST_F(Paths, are_refused_with_the_likely_cause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"0.002,15.001\n0.004,15.003\n", "give --latlon"},
      {"15.001,0.002\n15.003,0.004\n", "give --crs EPSG:4326"},
      {"100,500100\n200,500200\n", "swapped"},
      {"1641000,700\n1642000,900\n", "feet"},
      {"lat,lon\n15.001,0.002\n15.003,0.004\n", "swapped"},
      {"lat,lon\n100,15\n101,15\n", "point 1: latitude 100"},
      {"lat,lon\n45,13\n45.1,13\n", "starts at latitude 45.0000, longitude 13.0000"},
      {std::string(kGpxHead) + kOtherTrack + kTrack + "</gpx>", "2 'Süd' (2 points)"},
      {std::string(kGpxHead) + kTrack + "<trk><trks", "cannot be read"},
      {R"({"type": "LineString", "coordinates": [[15.001, 0.002], [15.0)", "cannot be read"},
      {R"({"type": "GeometryCollection", "geometries": [
           {"type": "Point", "coordinates": [15.001, 0.002]},
           {"type": "Point", "coordinates": [15.002, 0.003, null]},
           {"type": "Point", "coordinates": [15.003, 0.004]}]})",
       "the geometry of feature 1 cannot be read whole"},
      {"\xEF\xBB\xBF"
       R"({"type": "MultiLineString", "coordinates": [null, [[15.001, 0.002], [15.002, 0.003]]]})",
       "the geometry of feature 1 cannot be read whole"},
      {R"({"type": "Feature", "geometry": {"type": "MultiLineString", "coordinates":
           [[[15.001, 0.002], [15.002, 0.003]], [15.003, 0.004]]}})",
       "the geometry of feature 1 cannot be read whole"},
      {R"({"type": "FeatureCollection", "features": [
           {"type": "Feature", "geometry": {"type": "Point", "coordinates": [15.001, 0.002]}},
           {"type": "Feature", "geometry": null},
           {"type": "Feature", "geometry": {"type": "Point", "coordinates": [15.003, 0.004]}}]})",
       "feature 2 has no point"},
      {R"({"type": "FeatureCollection", "features": []})", "no line"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(refusal_of(drive(folder_->write("path", text))), HasSubstr(cause));
  }
  EXPECT_THAT(refusal_of(drive(folder_->write("a.geojson", "// The lap\n{}"))),
              HasSubstr("should begin with {"));
  EXPECT_THAT(refusal_of({"route", database(), "--from", "0.002,15.001", "--to", "0.004,15.003"}),
              AllOf(HasSubstr("--from"), HasSubstr("--latlon")));

  const std::string events = folder_->write("run.toml", "version = 1\n");
  Words route{"route", database(), "--events", events, "--from",
              "0,0",   "--to",     "1,1",      "-o",   events};
  EXPECT_THAT(refusal_of(route), HasSubstr("run.toml"));
  EXPECT_EQ(read_file(events), "version = 1\n");
  route.back() = *folder_ / "way.gpx";
  EXPECT_THAT(refusal_of(route), HasSubstr(".geojson"));
}

TEST_F(Paths, follow_a_scenario_that_is_saved_as_utf16) {
  const std::string events = folder_->write(
      "wide.toml", utf16(u"\uFEFF[[event]]\r\nkind = 'flood'\r\nlevel = 30\r\n", false));
  const Finished run = run_underfoot({"query", database(), "500500", "500", "--events", events});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_NE(run.out, run_underfoot({"query", database(), "500500", "500"}).out);
}

TEST_F(Paths, of_real_receivers_are_read_and_a_bezier_file_is_not) {
  SKIP_WITHOUT_REAL_DATA();
  const std::filesystem::path tracks = real_data() / "track";
  EXPECT_EQ(csv_rows(run_underfoot(
                         {"query", database(), "--points", tracks / "around-visnjan-with-car.gpx"})
                         .out)
                .size(),
            1 + 104);
  EXPECT_THAT(refusal_of(drive(tracks / "around-visnjan-with-car.gpx")),
              HasSubstr("latitude 45.27"));
  EXPECT_THAT(refusal_of(drive(tracks / "cerknicko-jezero.gpx")), HasSubstr("--track"));
  EXPECT_THAT(refusal_of(drive(tracks / "NATO_double_lane_change.txt")), HasSubstr("Bezier"));
}

TEST_F(Paths, of_the_manual_work) {
  const std::string page = read_file(source_path("docs/reference/paths.md"));
  const size_t start = page.find("```sh\n") + 6;
  const std::string script = "set -e; cd \"$1\"; underfoot() { \"$0\" \"$@\"; }\n" +
                             page.substr(start, page.find("```", start) - start);
  const Finished run =
      run_process({"/bin/bash", "-c", script, underfoot_command({})[0], folder_->path()});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr("\n500471.59"), HasSubstr("way.geojson: 971.")));
}

TEST_F(Paths, come_from_route_alike_on_a_file_and_a_server) {
  const Words ends{"--from", "500100,100", "--to", "500900,700"};
  const Served server(database());
  const Words attached = with({"route", "--attach", server.name()}, ends);
  const Finished run = run_underfoot(with({"route", database()}, ends));
  EXPECT_THAT(run.out, AllOf(::testing::StartsWith("x,y,z\n500100.0000,100.0000,20.0000\n"),
                             ::testing::EndsWith("\n500900.0000,700.0000,20.0000\n")));
  EXPECT_EQ(run_underfoot(attached).out, run.out);
  EXPECT_EQ(run_underfoot(drive(folder_->write("way.csv", run.out), {"--replan"})).status, 0);

  const Words drive_there =
      with({"drive", "--attach", server.name(), "--speed", "5000", "--json"}, ends);
  EXPECT_THAT(run_underfoot(drive_there).out, HasSubstr(R"("arrived":1)"));
  ASSERT_EQ(
      run_underfoot({"event", server.name(), "flood", "--level", "3", "--at", "500500,500"}).status,
      0);
  for (const Words& words : {attached, drive_there}) {
    const Finished none = run_underfoot(words);
    EXPECT_TRUE(none.status == 1 && none.out.empty());
    EXPECT_THAT(none.err, HasSubstr("flood water deeper than 0 m"));
  }
  EXPECT_EQ(run_underfoot(with(attached, {"--ford", "3"})).out, run.out);
}

}  // namespace
}  // namespace underfoot::testing::route_test
