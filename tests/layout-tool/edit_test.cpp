#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <mutex>

#include "compiler/geo/gdal.hpp"
#include "layout-tool/server/session.hpp"
#include "tests/layout-tool/site.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/opendrive.hpp"
#include "tests/support/program.hpp"
#include "tests/support/roads.hpp"

namespace underfoot::testing::edit_test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

const std::string kDem = R"("source": [{"id": 0, "path": "dem.asc"}])";
const std::string kZoned = kDem + R"(, "zone": [{"bounds": [0, 0, 8, 8], "spacing": 0.5}])";
const std::string kZoneText = "\n[[zone]]\nbounds = [0.0, 0.0, 8.0, 8.0]\nspacing = 0.5\n";

Setting result_of(EditedSite& site, const std::string& path, const std::string& members = "") {
  const Setting status = site.finish(site.post(path, members));
  EXPECT_EQ(status.require("error").content, "");
  return status.require("result");
}

double height_at(EditedSite& site, double x, double y) {
  return site.get("api/height", fmt::format(R"("x": {}, "y": {})", x, y)).require("z").value;
}

TEST(SourceFiles, show_their_new_heights_when_the_page_asks_again) {
  EditedSite site;
  result_of(site, "api/sources");
  ASSERT_NE(height_at(site, 4, 4), 77);
  site.scratch().write("site/dem.asc",
                       "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 8\n77 77\n77 77\n");
  result_of(site, "api/sources");
  EXPECT_EQ(height_at(site, 4, 4), 77);
}

TEST(Saving, keeps_line_ends_the_byte_order_mark_and_the_mode) {
  const std::string text = "\xEF\xBB\xBF# Süd\r\n[[source]]\r\npath = \"dem.asc\" # old\r\n";
  EditedSite site(text);
  const fs::path file = site.folder() / "site.toml";
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  site.edit(kZoned);
  EXPECT_EQ(site.post("api/save").require("saved").value, 1);
  EXPECT_EQ(read_file(file),
            text + "\r\n[[zone]]\r\nbounds = [0.0, 0.0, 8.0, 8.0]\r\nspacing = 0.5\r\n");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  site.edit(kDem);
  site.post("api/save");
  EXPECT_EQ(read_file(file), text);
}

TEST(Saving, loses_nothing_on_the_way_through_the_page) {
  const std::string text = R"(origin = [1e3, 0.1, -0.0]
[[source]]
path = "dem.asc"
nodata = nan
[[source]]
course = "iso8608"
class = "C"
seed = 3
[[material]]
name = "ice"
friction = 0.123456789012345
[hazards]
enabled = false
)";
  EditedSite site(text);
  const std::string reply = site.bytes("api/layout", "");
  const size_t document = reply.find(R"("document":)");
  site.post("api/edit", reply.substr(document, reply.size() - document - 1));
  site.post("api/save");
  EXPECT_EQ(read_file(site.folder() / "site.toml"), text);
}

TEST(Saving, overwrites_only_the_change_that_the_user_was_told_of) {
  EditedSite site;
  site.edit(kZoned);
  const fs::path file = site.scratch().write("site/site.toml", "# theirs\n");
  const std::string first = site.post("api/save").require("conflict").content;
  site.scratch().write("site/site.toml", "# Theirs\n");
  const Setting second = site.post("api/save", R"("overwrite": ")" + first + '"');
  EXPECT_EQ(read_file(file), "# Theirs\n");
  EXPECT_EQ(second.require("saved").value, 0);

  site.post("api/save", R"("overwrite": ")" + second.require("conflict").content + '"');
  EXPECT_EQ(read_file(file), "[[source]]\npath = \"dem.asc\"\n" + kZoneText);
}

TEST(Saving, gives_a_source_a_layout_that_takes_no_other_files_place) {
  EditedSite site;
  site.scratch().write("site/dem.toml", "# mine\n");
  site.start("dem.asc");
  EXPECT_THAT(site.get("api/state").require("notice").content, HasSubstr("dem.toml is another"));
  EXPECT_EQ(site.post("api/save").require("file").content, "dem-2.toml");
  EXPECT_EQ(read_file(site.folder() / "dem.toml"), "# mine\n");
  EXPECT_EQ(read_file(site.folder() / "dem-2.toml"), "[[source]]\npath = \"dem.asc\"\n");
}

TEST(Saving, is_found_again_by_the_same_command_but_not_with_other_flags) {
  EditedSite site;
  site.scratch().write("site/dem.toml",
                       "[[source]]\npath = 'dem.asc'\nz_units = 'ft'\n" + kZoneText);
  const auto opened = [&](const InputFlags& flags) {
    return tool::Session(site.folder() / "dem.asc", flags).layout().file.filename();
  };
  EXPECT_EQ(opened({}), "dem.toml");
  EXPECT_EQ(opened({{"z_units", "feet"}}), "dem.toml");
  EXPECT_EQ(opened({{"z_units", "cm"}}), "dem-2.toml");
}

TEST(Saving, refuses_a_layout_that_would_not_open_again) {
  EditedSite site;
  const Setting state = site.edit(kDem + R"(, "zone": [{"bounds": [0, 0, 8, 8], "spacing": -1}])");
  EXPECT_THAT(state.require("error").content, HasSubstr("site.toml:6: spacing is -1"));
  EXPECT_EQ(state.require("lines").require("zone").children.at(0).value, 4);
  EXPECT_THAT(error_of([&] { site.post("api/save"); }), HasSubstr("spacing is -1"));
}

TEST(Editing, refuses_a_page_that_has_an_old_revision) {
  EditedSite site;
  site.edit(kZoned);
  for (const char* path : {"api/save", "api/compile", "api/edit"}) {
    EXPECT_THAT(error_of([&] { site.post(path, R"("revision": 1, "document": {})"); }),
                HasSubstr("another window"));
  }
}

TEST(Editing, moves_a_road_and_compiles_it_as_the_command_does) {
  EditedSite site;
  TestRoad road;
  road.height = [](double u, double) { return 0.01 * u; };
  road.write(site.folder() / "road.crg");
  const auto place = [&](double x) {
    site.edit(fmt::format(R"("source": [{{"id": 0, "path": "dem.asc"}}, {{"path": "road.crg",
        "combine": "drape", "place": {{"x": {}, "y": 5, "yaw_deg": 90}}}}])",
                          x));
    result_of(site, "api/sources");
  };
  place(10);
  EXPECT_NEAR(height_at(site, 10, 9), 102.8 + 0.04, 1e-6);
  place(20);
  EXPECT_NEAR(height_at(site, 10, 9), 102.8, 1e-6);
  EXPECT_NEAR(height_at(site, 20, 9), 103.8 + 0.04, 1e-6);

  const std::string hash = result_of(site, "api/compile").require("content_hash").content;
  site.post("api/save");
  EXPECT_THAT(
      run_underfoot({"compile", site.folder() / "site.toml", "-o", site.scratch() / "b.ufdb"}).out,
      HasSubstr(hash));
}

TEST(Editing, estimates_the_posts_that_compiling_makes) {
  EditedSite site;
  site.edit(kZoned);
  const Setting estimate = result_of(site, "api/estimate"), made = result_of(site, "api/compile");
  EXPECT_GT(made.require("posts").value, 33 * 33);
  EXPECT_EQ(estimate.require("posts").value, made.require("posts").value);
  EXPECT_NEAR(estimate.require("bytes").value / made.require("bytes").value, 1, 0.35);
  EXPECT_EQ(result_of(site, "api/verify").require("ok").value, 1);
}

TEST(Running, a_barrier_of_too_many_points_is_refused_before_the_ground_is_sampled) {
  EditedSite site;
  result_of(site, "api/compile");
  const Served server(site.folder() / "site.ufdb");
  site.post("api/run/attach", fmt::format(R"("name": "{}")", server.name()));
  std::string members = R"("kind": "barrier", "above": 1, "line": [0, 0)";
  for (int point = 1; point <= 4096; ++point) members += ", 1, 1";
  EXPECT_THAT(error_of([&] { site.post("api/run/event", members + "]"); }),
              ::testing::HasSubstr("line has more than 4096 points"));
}

TEST(Editing, a_source_with_a_wrong_key_keeps_its_kind) {
  EditedSite site;
  const Setting state = site.edit(R"("source": [{"path": "deck.obj", "spacing": "fine"}])");
  EXPECT_NE(state.require("error").content, "");
  EXPECT_EQ(state.require("kinds").children.at(0).content, "mesh");
}

TEST(Editing, cancel_stops_a_compile_and_leaves_the_old_database) {
  EditedSite site;
  result_of(site, "api/compile");
  const std::string before = read_file(site.folder() / "site.ufdb");
  // Four billion posts: far more than could be built before the test's time ran out.
  site.edit(kDem + R"(, "zone": [{"bounds": [0, 0, 32, 32], "spacing": 0.0005}])");
  const Setting started = site.post("api/compile");
  const std::string id = fmt::format(R"("id": {})", started.require("job").value);
  for (Setting status = site.get("api/job", id);
       status.require("stage").content != "Building pages"; status = site.get("api/job", id)) {
    ASSERT_EQ(status.require("state").content, "running");
  }
  site.post("api/cancel", id);
  EXPECT_EQ(site.finish(started).require("state").content, "cancelled");
  EXPECT_EQ(read_file(site.folder() / "site.ufdb"), before);
  EXPECT_EQ(std::distance(fs::directory_iterator(site.folder()), {}), 3);
}

/// Notes the stages, and cancels at the one that has the place `fatal` among them.
struct CancellingReporter : Reporter {
  explicit CancellingReporter(size_t place) : fatal(place) {}
  void progress(std::string_view stage, uint64_t /*done*/, uint64_t /*total*/) override {
    const std::lock_guard lock(mutex);
    if (stages.empty() || stages.back() != stage) stages.emplace_back(stage);
    if (stages.size() > fatal) throw Error("cancelled");
  }
  const size_t fatal;
  std::mutex mutex;
  std::vector<std::string> stages;
};

TEST(Editing, cancel_at_any_stage_leaves_the_old_database) {
  EditedSite site(
      "tolerance = 0.01\n[[source]]\npath = 'dem.asc'\n"
      "[[source]]\npath = 'pad.obj'\nup = 'z'\ncombine = 'grade'\n");
  site.scratch().write("site/pad.obj", "v 9 9 0\nv 20 9 0\nv 20 20 0\nv 9 20 0\nf 1 2 3 4\n");
  const fs::path database = site.scratch().write("site/site.ufdb", "old");
  tool::Session session(site.folder() / "site.toml");
  for (size_t fatal = 0;; ++fatal) {
    CancellingReporter reporter(fatal);
    try {
      session.compile(session.revision(), reporter);
    } catch (const Error&) {
      ASSERT_GT(reporter.stages.size(), fatal);
      ASSERT_EQ(read_file(database), "old") << reporter.stages.back();
      continue;
    }
    ASSERT_LE(reporter.stages.size(), fatal) << "a stage swallowed the cancellation";
    EXPECT_EQ(reporter.stages.back(), "Writing the database");
    break;
  }
  EXPECT_TRUE(session.compiled().has_value());
  EXPECT_EQ(std::distance(fs::directory_iterator(site.folder()), {}), 4);
}

TEST(Editing, cancel_stops_a_verification_early_in_its_comparison) {
  struct Impatient : Reporter {
    void progress(std::string_view stage, uint64_t done, uint64_t total) override {
      if (stage == "comparing" && done > 0 && done < total / 4) throw Error("cancelled");
    }
  } reporter;
  EditedSite site;
  result_of(site, "api/compile");
  tool::Session session(site.folder() / "site.toml");
  EXPECT_EQ(error_of([&] { session.verify(reporter); }), "cancelled");
}

TEST(Editing, moving_a_mesh_reads_no_file_again) {
  EditedSite site("[[source]]\npath = 'dem.asc'\n[[source]]\npath = 'pad.obj'\nup = 'z'\n");
  site.scratch().write("site/pad.obj", "v 9 9 0\nv 20 9 0\nv 20 20 0\nv 9 20 0\nf 1 2 3 4\n");
  tool::Session session(site.folder() / "site.toml");
  Layout layout = session.layout();
  const auto stages = [&] {
    CancellingReporter reporter(SIZE_MAX);
    session.scenes().open(layout, reporter);
    return reporter.stages;
  };
  EXPECT_THAT(stages(), ::testing::Contains("dem.asc: reading"));
  layout.sources[1].place = Placement{1, 2, 110};
  EXPECT_THAT(stages(), ::testing::Each(::testing::EndsWith(": opening")));
}

TEST(SourceFiles, are_watched_with_their_sidecars_and_the_tiles_of_a_vrt) {
  EditedSite site("[[source]]\npath = 'all.vrt'\n");
  const auto mosaic = [&](const std::string& name, const std::string& tile) {
    site.scratch().write("site/" + name, "<VRTDataset><SourceFilename relativeToVRT='1'>" + tile +
                                             "</SourceFilename></VRTDataset>");
  };
  mosaic("all.vrt", "north/part.vrt");
  mosaic("north/part.vrt", "../dem.asc");
  const auto is_noticed = [&](const std::string& name) {
    const std::string before = site.get("api/state").require("inputs").content;
    site.scratch().write("site/" + name, "new");
    return site.get("api/state").require("inputs").content != before;
  };
  for (const char* name : {"dem.asc", "dem.prj", "north/part.vrt"})
    EXPECT_TRUE(is_noticed(name)) << name;
  for (const char* name : {"all.ufdb", "all.vrt.ovr", "other.asc"})
    EXPECT_FALSE(is_noticed(name)) << name;
}

TEST(Editing, a_network_that_may_not_be_turned_is_refused_on_the_map_as_by_the_compiler) {
  EditedSite site;
  std::string text = xodr::file(xodr::Road().xml());
  const size_t header = text.find("<header");
  site.scratch().write("site/a.xodr",
                       text.replace(header, text.find("<road ") - header,
                                    "<header revMajor='1' revMinor='6'><geoReference>+proj=tmerc "
                                    "+lat_0=48 +lon_0=9 +datum=WGS84"
                                    "</geoReference></header>"));
  const auto failure_at = [&](int yaw) {
    site.edit(fmt::format(R"("crs": "EPSG:32632", "source": [{{"path": "a.xodr",
        "place": {{"x": 0, "y": 0, "yaw_deg": {}}}}}])",
                          yaw));
    return site.failure_of("api/sources");
  };
  EXPECT_EQ(failure_at(0), "");
  EXPECT_THAT(failure_at(10), HasSubstr("leave yaw_deg out"));
}

TEST(SourceFiles, a_new_tile_of_a_pattern_shows_on_the_map_and_outdates_the_database) {
  EditedSite site("[[source]]\npath = 'd*.asc'\n");
  const auto is_stale = [&] { return site.get("api/state").require("compiled").require("stale"); };
  result_of(site, "api/sources");
  result_of(site, "api/compile");
  EXPECT_EQ(is_stale().value, 0);
  site.scratch().write("site/d2.asc",
                       "ncols 2\nnrows 2\nxllcenter 33\nyllcenter 0\ncellsize 1\n99 99\n99 99\n");
  EXPECT_EQ(is_stale().value, 1);
  result_of(site, "api/sources");
  EXPECT_EQ(height_at(site, 33.5, 0.5), 99);
}

TEST(Editing, the_heat_map_has_the_error_of_a_bump_in_its_own_cells_alone) {
  EditedSite site;
  std::string grid = plane_grid(33);
  // The post at (1, 1), which a spacing of 2 m passes over.
  site.scratch().write("site/dem.asc", grid.replace(grid.rfind("\n100.2 100.3") + 7, 5, "100.8"));
  result_of(site, "api/scan", R"("tolerance": 0.05)");
  std::string bytes = site.bytes("api/heat", R"("x": -16, "y": 48, "spacing": 0.25, "of": 2)");
  const auto error_at = [&](double x, double y) {
    float error = 0;
    const size_t pixel =
        static_cast<size_t>((48 - y) * 4) * 256 + static_cast<size_t>((x + 16) * 4);
    std::memcpy(&error, &bytes.at(pixel * sizeof(float)), sizeof(float));
    return error;
  };
  EXPECT_NEAR(error_at(0.3, 1.7), 0.5, 1e-4);
  EXPECT_NEAR(error_at(2.3, 1.7), 0, 1e-4);
  EXPECT_NEAR(error_at(0.3, 2.3), 0, 1e-4);
  EXPECT_TRUE(std::isnan(error_at(-1, 1)));

  bytes = site.bytes("api/heat", R"("x": -16, "y": 48, "spacing": 0.25, "of": "advice")");
  EXPECT_NEAR(error_at(0.3, 1.7), 0, 1e-4);
}

TEST(Editing, a_sketch_of_a_large_raster_lies_where_the_raster_does) {
  constexpr int kSide = 4200;
  EditedSite site("[[source]]\npath = \"large.tif\"\n");
  gdal::Dataset file =
      gdal::create("GTiff", site.folder() / "large.tif", kSide, kSide, 1, GDT_Int16);
  std::array<double, 6> transform{999.5, 1, 0, kSide - 0.5, 0, -1};
  GDALSetGeoTransform(file.get(), transform.data());
  std::vector<int16_t> ramp(size_t{3} * kSide);
  for (size_t k = 0; k < ramp.size(); ++k) ramp[k] = static_cast<int16_t>(k - 6000);
  for (int row = 0; row < kSide; ++row) {
    ASSERT_EQ(GDALRasterIO(GDALGetRasterBand(file.get(), 1), GF_Write, 0, row, kSide, 1,
                           &ramp[size_t{2} * row], kSide, 1, GDT_Int16, 0, 0),
              CE_None);
  }
  file.reset();
  EXPECT_EQ(result_of(site, "api/sketch").require("sketch").value, 1);
  EXPECT_NEAR(height_at(site, 3000.5, 1700), 2000.5 + 2 * (kSide - 1 - 1700) - 6000, 1e-6);
}

}  // namespace
}  // namespace underfoot::testing::edit_test
