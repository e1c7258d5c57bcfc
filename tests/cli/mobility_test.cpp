// `underfoot mobility`, `route --vehicle` and the vehicle's file. tests/python/test_mobility.py
// checks the speeds and the routes themselves.

#include <gmock/gmock.h>

#include "compiler/geo/gdal.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"
#include "underfoot/underfoot.hpp"

namespace underfoot::testing::mobility_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

/// Level forest, 200 m by 100 m, with leaves of 10 m. A road 6 m wide runs along y = 24, and a
/// bridge crosses the road at x = 100.
class Mobility : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    folder_ = std::make_unique<ScratchDir>();
    std::string grid = "ncols 21\nnrows 11\nxllcenter 0\nyllcenter 0\ncellsize 10\n";
    for (int post = 0; post < 21 * 11; ++post) grid += post % 21 == 20 ? "0.0\n" : "0.0 ";
    folder_->write("dem.asc", grid);
    folder_->write("road.obj",
                   "v 0 21 0.05\nv 200 21 0.05\nv 200 27 0.05\nv 0 27 0.05\nf 1 2 3 4\n"
                   "v 97 10 5\nv 103 10 5\nv 103 40 5\nv 97 40 5\nf 5 6 7 8\n");
    const auto layout = folder_->write("site.toml", R"(
        crs = "EPSG:32633"
        [[source]]
        path = "dem.asc"
        material = "forest"
        [[source]]
        path = "road.obj"
        up = "z"
        material = "asphalt")");
    const Finished run = run_underfoot({"compile", layout, "-o", database()});
    ASSERT_EQ(run.status, 0) << run.err;
  }
  static void TearDownTestSuite() { folder_.reset(); }

  static std::string database() { return *folder_ / "site.ufdb"; }
  static std::string truck() { return source_path("data/vehicles/truck.toml"); }
  static Words map_of(const std::string& vehicle, const std::string& output) {
    return {"mobility", database(), "--vehicle", vehicle, "-o", *folder_ / output};
  }

  static inline std::unique_ptr<ScratchDir> folder_;
};

TEST_F(Mobility, drive_takes_a_vehicles_route_and_presses_ruts_as_deep_as_bekker_says) {
  const Served server(database(), {"--soil", "16M"});
  const auto drive = [&](const std::string& y, const Words& more) {
    Words words{"drive",   "--attach", server.name(), "--from",    "20," + y,   "--to",
                "40," + y, "--speed",  "10",          "--unpaced", "--progress"};
    words.insert(words.end(), more.begin(), more.end());
    return run_underfoot(words);
  };
  const uf::Terrain terrain = uf::Terrain::attach(server.name());
  const auto rut = [&](double y) { return -terrain.cursor().query(30, y + 0.8).z; };
  const Finished light = drive("70", {});
  EXPECT_THAT(light.out, AllOf(HasSubstr(R"("routes":[[[20.0,70.0,0.0],)"),
                               HasSubstr(R"("arrived":1,"stranded":0,"why":"","routes":[])")));
  EXPECT_EQ(rut(70), 0);
  EXPECT_THAT(drive("70", {"--vehicle", truck()}).err, HasSubstr("no route"));

  ASSERT_EQ(drive("70", {"--press-ruts"}).status, 0);
  const uf_material soil = terrain.material(UF_MATERIAL_FOREST);
  const double n = soil.soil_n, k = soil.soil_kc / 0.29 + soil.soil_kphi;
  const double one_pass =
      std::pow(3 * 650 * 9.81 / (0.29 * (3 - n) * k * std::sqrt(2 * 0.42)), 2 / (2 * n + 1));
  // The rear wheel deepens the front one's rut, and the soil springs back a little.
  EXPECT_GT(rut(70), 0.8 * one_pass);
  EXPECT_LT(rut(70), 2 * one_pass);
  EXPECT_THAT(refusal_of({"drive", database(), "--from", "20,70", "--to", "40,70", "--speed", "9",
                          "--press-ruts"}),
              HasSubstr("--soil"));
}

TEST_F(Mobility, the_geotiff_has_the_speed_and_the_limit_in_their_places) {
  const Finished run = run_underfoot(map_of(truck(), "map.tif"));
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr("320 x 160 pixels of 0.625 m"), HasSubstr("% vegetation")));

  const gdal::Dataset map = gdal::open(*folder_ / "map.tif", GDAL_OF_RASTER);
  std::array<double, 6> place{};
  GDALGetGeoTransform(map.get(), place.data());
  EXPECT_THAT(GDALGetProjectionRef(map.get()), HasSubstr("32633"));
  const auto bands_at = [&](double x, double y) {
    std::array<float, 2> values{};
    EXPECT_EQ(GDALDatasetRasterIO(map.get(), GF_Read, int((x - place[0]) / place[1]),
                                  int((y - place[3]) / place[5]), 1, 1, values.data(), 1, 1,
                                  GDT_Float32, 2, nullptr, 0, 0, 0),
              CE_None);
    return values;
  };
  EXPECT_EQ(bands_at(50, 24), (std::array<float, 2>{24, UF_LIMIT_NONE}));
  EXPECT_EQ(bands_at(100, 35), (std::array<float, 2>{24, UF_LIMIT_NONE}));
  EXPECT_EQ(bands_at(50, 76), (std::array<float, 2>{0, UF_LIMIT_VEGETATION}));

  EXPECT_EQ(run_underfoot(map_of(truck(), "map.PNG")).status, 0);
  EXPECT_THAT(read_file(*folder_ / "map.PNG"), StartsWith("\x89PNG"));
  EXPECT_THAT(refusal_of(map_of(truck(), "map.jpg")), HasSubstr("use .tif or .png"));
}

TEST_F(Mobility, a_route_reports_its_time_in_every_form) {
  const auto route = [](const std::string& goal, const Words& more) {
    Words words{"route", database(), "--vehicle", truck(), "--from", "4,24", "--to", goal};
    words.insert(words.end(), more.begin(), more.end());
    return run_underfoot(words);
  };
  EXPECT_THAT(route("196,24", {}).err, HasSubstr("192.0 m in 8.0 s"));
  EXPECT_THAT(route("196,24", {"-o", *folder_ / "way.csv"}).out, HasSubstr("192.0 m in 8.0 s"));
  EXPECT_THAT(route("196,24", {"--geojson"}).out, HasSubstr("\"time\":8"));
  const Finished none = route("150,80", {});
  EXPECT_EQ(none.status, 1);
  EXPECT_THAT(none.err, HasSubstr("the goal is on or beside vegetation that is too dense"));
  EXPECT_THAT(route("100,35", {}).err, HasSubstr("levels that nothing joins"));

  const uf_vehicle vehicle = uf::load_vehicle(truck());
  auto request = uf::sized<uf_route_request>();
  request.vehicle = &vehicle, request.ford = 1;
  EXPECT_THAT([&] { uf::Terrain::open(database()).route(request); },
              ::testing::ThrowsMessage<uf::Error>(HasSubstr("set them there")));
}

TEST_F(Mobility, a_vehicle_needs_four_keys_and_a_bad_one_gets_one_error) {
  const std::string good = "mass = 2400\nwheels = 4\npower = 90000\nwidth = 2\n";
  const uf_vehicle usual =
      uf::load_vehicle(folder_->write("van.toml", "\xEF\xBB\xBFname = \"Van\"\r\n" + good));
  EXPECT_NEAR(usual.wheel_radius, 0.42, 0.005);
  EXPECT_EQ(usual.off_road_speed, 10);

  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "has no mass"},
           {"mass = 2400\npower = 90000\nwidth = 2\n", "has no wheels"},
           {good + "frod = 1",
            "van.toml:5: unknown key \"frod\" in the vehicle; did you mean \"ford\""},
           {good + "ford = -1", "van.toml:5: ford is -1; give metres"},
           {good + "ford = nan", "van.toml:5: ford is nan"},
           {good + "ford = \"60 cm\"", "with no unit"},
           {good + "ford = 0,6", "van.toml:5: not valid TOML"},
           {good + "max_speed = 120", "give metres a second"},
           {good + "max_speed = 5\noff_road_speed = 6", "van.toml:6: off_road_speed is above"},
           {"mass = 2400\nwheels = 4.5\npower = 90000\nwidth = 2\n", "give a whole number"},
           {"mass = 2400\nwheels = 4\npower = 90\nwidth = 2\n", "give watts and kilograms"},
           {"mass = 2.4\nwheels = 4\npower = 90000\nwidth = 2\n", "give watts and kilograms"},
           {std::string(100000, '#'), "limit of 64 KiB"}}) {
    EXPECT_THAT(refusal_of(map_of(folder_->write("van.toml", text), "bad.tif")),
                HasSubstr(message));
  }
  EXPECT_THAT(refusal_of(map_of("no-such.toml", "bad.tif")), HasSubstr("no-such.toml: No such"));
  EXPECT_FALSE(std::filesystem::exists(*folder_ / "bad.tif"));
}

}  // namespace
}  // namespace underfoot::testing::mobility_test
