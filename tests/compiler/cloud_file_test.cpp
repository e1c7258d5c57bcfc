// LAS and LAZ files: their forms, their CRSs and units, and what is refused.
#include <fmt/core.h>

#include "tests/compiler/cloud_files.hpp"

namespace underfoot::testing::cloud_file_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using CloudFiles = CloudTest;
using Keys = std::vector<std::array<uint16_t, 4>>;

constexpr double kSurveyFoot = 1200.0 / 3937;

/// A square of 40 units whose heights rise by 0.1 for each to the east, from 100.
TestPoints ramp_at(double east, double north) {
  return survey_of({east, north, east + 40, north + 40}, 400,
                   [&](double x, double) { return 100 + (x - east) / 10; });
}

std::string wkt_of(const std::string& crs) {
  const Crs::Handle srs(OSRNewSpatialReference(nullptr));
  OSRSetFromUserInput(srs.get(), crs.c_str());
  char* text = nullptr;
  OSRExportToWkt(srs.get(), &text);
  return static_cast<char*>(gdal::Handle<VSIFree>(text).get());
}

TEST_F(CloudFiles, every_version_and_format_keeps_only_its_ground) {
  const bool has_laszip = cloud::laszip_library().is_open();
  for (int format = 0; format <= 10; ++format) {
    const int minor = std::array{0, 1, 2, 2, 3, 3, 4, 4, 4, 4, 4}[format];
    TestPoints points = ramp_at(0, 0);
    for (const int dropped : {1, 5, 6, 7, 12, 18}) points.push_back({20, 20, 50, dropped});
    if (minor > 0) points.push_back({20, 20, 50, 2, true});
    if (minor == 0 || format >= 6) points.push_back({20, 20, 50, 66});
    points.insert(points.end(), {{5, 5, 90, 8}, {5, 9, 91, 11}, {9, 5, 92, 2, false, true}});
    open_points(points, "", {.minor = minor, .format = format, .extra_bytes = format % 3});
    for (int round = 0; round < (has_laszip ? 2 : 1); ++round) {
      if (round == 1) {
        compress_las(folder / "a.las", folder / "a.LAZ", points.size());
        open_source("a.LAZ");
      }
      EXPECT_NEAR(z(20, 20), 102, 1e-6) << format << " " << round;
      EXPECT_NEAR(z(5, 5) + z(5, 9) + z(9, 5), 273, 1e-6) << format << " " << round;
    }
  }
  SKIP_WITHOUT_LASZIP();
}

TEST_F(CloudFiles, only_last_returns_can_be_unclassified_ground) {
  for (const int format : {1, 6}) {
    TestPoints points = ramp_at(0, 0);
    points.push_back({20, 20, 50, 1, false, false, 2, 3});
    points.push_back({10, 10, 60, 1, false, false, 3, 3});
    points.push_back({30, 30, 70, 0, false, false, 0, 0});
    open_points(points, "ground = 'all'", {.minor = 4, .format = format});
    EXPECT_NEAR(z(20, 20) + z(10, 10) + z(30, 30), 102 + 60 + 70, 1e-6);
  }
}

TEST_F(CloudFiles, the_usual_markers_of_no_height_are_no_ground) {
  TestPoints points = ramp_at(0, 0);
  points.insert(points.end(), {{20, 20, -9999}, {10, 10, 9999}, {30, 30, -32768}});
  open_points(points);
  EXPECT_NEAR(z(20, 20) + z(10, 10) + z(30, 30), 102 + 101 + 103, 1e-6);
  std::string text;
  for (const TestPoint& p : points) text += fmt::format("{} {} {}\n", p.x, p.y, p.z);
  folder.write("a.xyz", text);
  open_source("a.xyz", "ground = 'all'");
  EXPECT_NEAR(z(20, 20) + z(10, 10) + z(30, 30), 102 + 101 + 103, 1e-6);
}

TEST_F(CloudFiles, a_scanners_pts_file_has_a_count_and_then_intensity_and_colour) {
  const TestPoints points = ramp_at(0, 0);
  std::string text = fmt::format("{}\r\n", points.size());
  for (const TestPoint& p : points)
    text += fmt::format("{} {} {} -1204 90 120 60\r\n", p.x, p.y, p.z);
  folder.write("a.pts", text);
  open_source("a.pts", "ground = 'all'");
  EXPECT_NEAR(z(20, 20), 102, 1e-6);
}

TEST_F(CloudFiles, units_come_from_the_wkt_or_the_keys) {
  struct Case {
    TestLas form;
    double unit, z_unit;
    std::string keys{};
  };
  const Keys lambert{{1024, 0, 1, 1},     {2048, 0, 1, 4269},  {3072, 0, 1, 32767},
                     {3074, 0, 1, 32767}, {3075, 0, 1, 8},     {3076, 0, 1, 9003},
                     {3078, 34736, 1, 0}, {3079, 34736, 1, 1}, {3084, 34736, 1, 2},
                     {3085, 34736, 1, 3}, {3086, 34736, 1, 4}, {3087, 34736, 1, 5},
                     {4099, 0, 1, 9001},  {0, 0, 0, 0}};
  const std::vector<double> numbers{36 + 1 / 6.0, 34 + 1 / 3.0, -79, 33.75, 2000000.002617, 0};
  const std::vector<Case> cases{
      {{.keys{{3072, 0, 1, 32119}}}, 1, 1},
      {{.keys{{3072, 0, 1, 2264}, {4099, 0, 1, 9003}}}, kSurveyFoot, kSurveyFoot},
      {{.keys{{3072, 0, 1, 2264}, {4096, 0, 1, 5703}}}, kSurveyFoot, 1},
      {{.keys{{3072, 0, 1, 32119}, {3076, 0, 1, 9003}, {4096, 0, 1, 5703}, {4099, 0, 1, 9003}}},
       kSurveyFoot,
       kSurveyFoot},
      {{.keys{{3072, 0, 1, 32119}, {4096, 0, 1, 5103}, {4099, 0, 1, 9002}}}, 1, 0.3048},
      {{.keys = lambert, .key_numbers = numbers}, kSurveyFoot, 1},
      {{.minor = 4, .wkt = wkt_of("EPSG:2264+6360")}, kSurveyFoot, kSurveyFoot},
      {{.minor = 4, .wkt = wkt_of("EPSG:2264+5703"), .wkt_after_points = true}, kSurveyFoot, 1},
      {{.minor = 4, .wkt = wkt_of("EPSG:2264")}, kSurveyFoot, 0.3048, "z_units = 'ft'"},
      {{.keys{{3072, 0, 1, 32632}}}, kSurveyFoot, kSurveyFoot, "crs = 'EPSG:2264+6360'"}};
  // The database is in UTM, so a wrong CRS shows as well as a wrong unit.
  const GdalTransform to_utm("EPSG:32119", "EPSG:26917");
  for (const auto& [form, unit, z_unit, keys] : cases) {
    const double east = std::round(640000 / unit), north = std::round(225000 / unit);
    folder.write("a.las", form.bytes(ramp_at(east, north)));
    open("crs = 26917\n[[source]]\npath = 'a.las'\n" + keys);
    EXPECT_NEAR(at(to_utm({(east + 20) * unit, (north + 20) * unit})).z, 102 * z_unit, 1e-3)
        << &form - &cases[0].form;
    EXPECT_THAT(warnings, IsEmpty());
  }
}

TEST_F(CloudFiles, an_old_name_of_a_datum_does_not_part_a_file_from_its_own_code) {
  std::string wkt = wkt_of("EPSG:2154");
  const size_t name = wkt.find("DATUM[\"") + 7;
  wkt.replace(name, wkt.find('"', name) - name, "Reseau_Geodesique_Francais_1993");
  folder.write("a.las", TestLas{.minor = 4, .wkt = wkt}.bytes(ramp_at(698000, 6259000)));
  open("crs = 2154\n[[source]]\npath = 'a.las'");
  EXPECT_NEAR(z(698020, 6259020), 102, 1e-6);
}

TEST_F(CloudFiles, degrees_are_projected) {
  TestPoints points = ramp_at(0, 0);
  for (TestPoint& p : points) p.x = 9 + p.x * 1e-5, p.y = 47 + p.y * 1e-5;
  TestLas form{.scale{1e-7, 1e-7, 1e-3}};
  folder.write("a.las", form.bytes(points));
  EXPECT_THAT(refusal("a.las"), HasSubstr("look like degrees"));
  form.keys = {{1024, 0, 1, 2}, {2048, 0, 1, 4326}};
  open_points(points, "", form);
  EXPECT_EQ(scene.crs, "EPSG:32632");
  EXPECT_NEAR(at(GdalTransform("EPSG:4326", "EPSG:32632")({9.0002, 47.0002})).z, 102, 1e-3);
}

TEST_F(CloudFiles, doubtful_units_and_crss_are_refused_with_the_key_that_settles_them) {
  const std::vector<std::pair<TestLas, std::string>> cases{
      {{.keys{{3072, 0, 1, 2264}}}, "set z_units"},
      {{.keys{{3072, 0, 1, 2264}, {4096, 0, 1, 5103}}}, "set z_units"},
      {{.keys{{3076, 0, 1, 9002}}}, "set z_units"},
      {{.keys{{3072, 0, 1, 32119}, {4099, 0, 1, 9014}}}, "unknown unit 9014; set z_units"},
      {{.keys{{3076, 0, 1, 9005}}}, "unknown unit 9005; set units"},
      {{.minor = 4, .wkt = wkt_of("EPSG:2264+5703"), .keys{{4099, 0, 1, 9003}}}, "different units"},
      {{.keys{{3072, 0, 1, 2264}, {3076, 0, 1, 9002}}}, "US survey feet"},
      {{.keys{{2048, 0, 1, 4326}}}, "are no degrees"}};
  for (const auto& [form, cause] : cases) {
    folder.write("a.las", form.bytes(ramp_at(2100000, 740000)));
    EXPECT_THAT(refusal("a.las"), HasSubstr(cause));
  }
  open_points(ramp_at(515000, 4918000), "", {.minor = 4, .wkt = wkt_of("EPSG:4978")});
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("geocentric")));
  EXPECT_EQ(scene.crs, "");
  open_points(ramp_at(0, 0), "units = 'ft'");
  EXPECT_NEAR(z(20 * 0.3048, 20 * 0.3048), 102 * 0.3048, 1e-4);
}

TEST_F(CloudFiles, tiles_that_do_not_belong_together_are_refused) {
  const auto level = [](double, double) { return 5; };
  const TestPoints east = survey_of({60, 0, 120, 60}, 900, level, 0);
  folder.write("a.las", TestLas().bytes(survey_of({0, 0, 60, 60}, 900, level)));
  folder.write("b.las", TestLas().bytes(east));
  folder.write("c.las", TestLas().bytes({}));
  EXPECT_THAT(refusal("*.la[sz]"), HasSubstr("a.las has ground classes, but b.las"));
  open_source("*", "ground = 'filter'");
  EXPECT_NEAR(z(90, 30), 5, 1e-6);
  open_source("*.las", "ground = 'classes'");
  EXPECT_TRUE(outside(90, 30));
  folder.write("b.las", TestLas{.keys{{3072, 0, 1, 32632}}}.bytes(east));
  EXPECT_THAT(refusal("*"), HasSubstr("only one has a CRS"));
}

TEST_F(CloudFiles, a_tile_with_no_unit_of_height_is_not_in_metres_beside_one_in_feet) {
  const Keys utm{{3072, 0, 1, 32632}}, utm_and_feet{utm[0], {4099, 0, 1, 9002}};
  for (const bool feet_first : {true, false}) {
    folder.write("a.las",
                 TestLas{.keys = feet_first ? utm_and_feet : utm}.bytes(ramp_at(5e5, 5e6)));
    folder.write("b.las",
                 TestLas{.keys = feet_first ? utm : utm_and_feet}.bytes(ramp_at(5e5 + 40, 5e6)));
    EXPECT_THAT(refusal("*.las"), HasSubstr("does not say what its own are in; set z_units"));
  }
  open_source("*.las", "z_units = 'ft'");
  EXPECT_NEAR(z(5e5 + 20, 5e6 + 20), 102 * 0.3048, 1e-4);
}

TEST_F(CloudFiles, stale_bounds_and_stray_points_move_no_ground) {
  TestPoints points = ramp_at(500000, 5000000);
  points.push_back({0, 0, 0, 1});
  std::string bytes = TestLas().bytes(points);
  folder.write("a.las", bytes.replace(179, 48, 48, '\0'));
  open_source("a.las");
  EXPECT_NEAR(z(500020, 5000020), 102, 1e-6);
  EXPECT_LT(scene.surfaces->bounds().width(), 2000);
  EXPECT_EQ(scene.lattice.base_spacing, 2);
  folder.write("b.las", TestLas().bytes(ramp_at(40, 0)));
  EXPECT_THAT(refusal("?.las"), HasSubstr("a.las: has points outside the bounds in its header"));
}

TEST_F(CloudFiles, a_foreign_or_useless_file_is_refused) {
  const std::string good = TestLas().bytes(ramp_at(0, 0));
  const auto with = [&](size_t at, const std::string& bytes) {
    return std::string(good).replace(at, bytes.size(), bytes);
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "is empty"},
      {"<html>Not found</html>", "is no LAS or LAZ file"},
      {with(25, "\5"), "is LAS 1.5"},
      {with(104, "\13"), "no point format 11"},
      {with(104, "\1"), "do not fit in 20 bytes"},
      {with(107, std::string(4, '\0')), "counts none"},
      {with(107, "\1"), "has room for 400 points, but its header counts 257"},
      {with(131, std::string(8, '\0')), "a scale is zero"},
      {TestLas().bytes({}), "has no points"},
      {TestLas().bytes({{0, 0, 0, 7}}), "has no points but noise"},
      {TestLas().bytes({{0, 0, 0}, {1, 1, 0}, {2, 2, 0}}), "has no three ground points"},
      {TestLas().bytes({{0, 0, 40000}}), "z_limits"}};
  for (const auto& [bytes, cause] : cases) {
    folder.write("a.las", bytes);
    EXPECT_THAT(refusal("a.las"), HasSubstr(cause));
  }
  folder.write("a.las", good + std::string(200, '\0'));
  open_source("a.las");
  EXPECT_NEAR(z(20, 20), 102, 1e-6) << "padding is no point";
}

TEST_F(CloudFiles, a_packed_file_is_refused_with_the_advice_to_unpack_it) {
  const std::string bytes = TestLas().bytes(ramp_at(0, 0));
  for (const std::string name : {"a.las.gz", "b.LAZ.GZ", "one.zip/a.las", "two.zip/in/a.laz",
                                 "two.zip/in/b.laz", "two.zip/read me.txt"}) {
    const std::string handler = name.find(".zip") == std::string::npos ? "/vsigzip/" : "/vsizip/";
    VSILFILE* file = VSIFOpenL((handler + (folder / name).string()).c_str(), "wb");
    VSIFWriteL(bytes.data(), 1, bytes.size(), file);
    VSIFCloseL(file);
  }
  for (const char* name : {"a.las.gz", "b.LAZ.GZ", "*.las.gz", "one.zip", "two.zip",
                           "one.zip/a.las", "two.zip/in/*.laz"})
    EXPECT_THAT(refusal(name), HasSubstr("unpack it first")) << name;
}

TEST_F(CloudFiles, a_file_that_is_cut_anywhere_is_refused) {
  const TestPoints points = survey_of({0, 0, 9, 9}, 20, [](double x, double) { return x; });
  const auto expect_refusals = [&](const std::string& name, const std::string& whole, size_t end) {
    for (size_t size = 4; size < end; size += 3) {
      folder.write(name, whole.substr(0, size));
      EXPECT_THAT(refusal(name), HasSubstr("is cut short")) << size;
    }
  };
  TestLas form{.minor = 4, .format = 6, .wkt = "LOCAL_CS[\"site\",UNIT[\"metre\",1]]"};
  for (const bool after_points : {true, false}) {
    form.wkt_after_points = after_points;
    expect_refusals("cut.las", form.bytes(points), form.bytes(points).size());
  }
  SKIP_WITHOUT_LASZIP();
  compress_las(folder.write("a.las", form.bytes(points)), folder / "a.laz", points.size());
  // The last bytes only say where the chunks begin, which reading them in order does not need.
  const std::string packed = read_file(folder / "a.laz");
  expect_refusals("cut.laz", packed, packed.size() - 8);
}

}  // namespace
}  // namespace underfoot::testing::cloud_file_test
