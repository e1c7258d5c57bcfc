// OpenCRG roads as sources.
#include <gmock/gmock.h>

#include <cstdlib>
#include <limits>
#include <numbers>
#include <sstream>
#include <thread>

#include "compiler/readers/crg/crg_source.hpp"
#include "compiler/readers/materials.hpp"
#include "format/page.hpp"
#include "tests/compiler/probes.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/roads.hpp"

namespace underfoot::testing::road_source_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Heights = std::vector<double>;

constexpr double kPi = std::numbers::pi;
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

std::string modifiers(const std::string& lines) {
  return "$ROAD_CRG_MODS\n" + lines + "\n$\n";
}

/// Straight, 10 x 2 m, on z = 1 + 0.1 u + 0.2 v.
TestRoad tilted_road(const std::string& format = "KDBI") {
  TestRoad road;
  road.format = format;
  road.height = [](double u, double v) { return 1 + 0.1 * u + 0.2 * v; };
  return road;
}

/// Turns left about (0, `radius`).
TestRoad circle(double radius, double turns, int segments) {
  TestRoad road;
  road.format = "KDBI";
  road.du = 2 * radius * std::sin(kPi / segments);
  road.length = std::round(turns * segments) * road.du;
  road.heading = [per_metre = 2 * kPi / segments / road.du](double u) { return u * per_metre; };
  return road;
}

class RoadSource : public ::testing::Test {
 protected:
  SourcePtr open(const std::filesystem::path& path) {
    spec.path = path;
    const TerrainSettings settings;
    Opening opening{settings, builtin_materials(), said, {}};
    return open_road(spec, opening).source;
  }
  SourcePtr open(const TestRoad& road) { return parse_road(road.bytes(), said); }
  SourcePtr open(TestRoad road, const std::string& sections) {
    road.sections = sections;
    return open(road);
  }
  std::string refusal(const std::string& bytes) {
    return error_of([&] { parse_road(bytes, said); });
  }

  ScratchDir dir;
  SourceSpec spec;
  Transcript said;
};

TEST_F(RoadSource, the_four_formats_give_the_same_road) {
  for (const char* format : {"LRFI", "LDFI", "KRBI", "KDBI"}) {
    TestRoad road = tilted_road(format);
    road.dv = 0.2;
    road.slope = [](double) { return -0.03; };
    road.banking = [](double u) { return 0.01 * u; };
    const Surface surface = column_at(open(road), 4.2, -0.7).at(0);
    EXPECT_NEAR(surface.z, 1 + 0.07 * 4.2 - 0.7 * 0.242, 1e-6) << format;
    EXPECT_NEAR(surface.dzdx, 0.07 - 0.007, 1e-5) << format;
    EXPECT_NEAR(surface.dzdy, 0.242, 1e-5) << format;
  }
}

TEST_F(RoadSource, text_is_read_as_editors_save_it) {
  std::string text = "\xEF\xBB\xBF";
  for (const char c : tilted_road("LRFI").bytes()) text += c == '\n' ? "  \r\n" : std::string(1, c);
  text =
      replaced(text, "REFERENCE_LINE_END_U = 10", "* \xE4\r\n\treference_line_end_u=1.0e+001 ! m");
  EXPECT_EQ(heights_at(parse_road(text + "\r\n\r\n", said), 5, 0.5), Heights{1.6});
}

TEST_F(RoadSource, the_road_ends_at_its_rim_which_belongs_to_it) {
  spec.material = "cobble";
  const SourcePtr source = open(tilted_road().write(dir / "road.CRG"));
  EXPECT_EQ(heights_at(source, 0, -1), Heights{0.8});
  EXPECT_EQ(heights_at(source, 10, 1), Heights{2.2});
  for (const Point p : {Point{-1e-4, 0}, Point{10.0001, 0}, Point{5, 1.0001}, Point{kNan, 0}}) {
    EXPECT_EQ(heights_at(source, p.x, p.y), Heights{});
  }
  EXPECT_EQ(builtin_materials()[column_at(source, 5, 0).at(0).material].name, "cobble");
  EXPECT_NEAR(detailed_area(source), 20, 1e-9);
}

TEST_F(RoadSource, without_modifiers_the_start_moves_to_the_origin) {
  TestRoad road = tilted_road();
  road.keys =
      "REFERENCE_LINE_START_X = 100\nREFERENCE_LINE_START_Y = 50\n"
      "REFERENCE_LINE_START_Z = 7\nREFERENCE_LINE_START_PHI = 1.5707963267948966\n";
  EXPECT_EQ(heights_at(open(road, ""), 4, 0.5), Heights{0.5});
  EXPECT_EQ(heights_at(open(road, modifiers("")), 99.5, 54), Heights{8.5});
}

TEST_F(RoadSource, modifiers_relocate_by_point_or_by_offset) {
  const SourcePtr by_point =
      open(tilted_road(),
           modifiers("REFPOINT_U_FRACTION = 0.5\nREFPOINT_U_OFFSET = 1\nREFPOINT_V = 0.5\n"
                     "REFPOINT_X = 20\nREFPOINT_Z = 3\nREFPOINT_PHI = 3.141592653589793"));
  EXPECT_EQ(heights_at(by_point, 20, 0), Heights{3});
  EXPECT_EQ(heights_at(by_point, 22, 1), Heights{2.6});
  const SourcePtr by_offset = open(
      tilted_road(), modifiers("REFLINE_ROTCENTER_X = 10\nREFLINE_OFFSET_PHI = 1.5707963267948966\n"
                               "REFLINE_OFFSET_Y = 30\nREFLINE_OFFSET_Z = -1"));
  EXPECT_EQ(heights_at(by_offset, 10.5, 24), Heights{0.3});
  EXPECT_EQ(said.warnings, "");
  open(tilted_road(), modifiers("SCALE_LENGHT = 2"));
  EXPECT_THAT(said.warnings, HasSubstr("'SCALE_LENGHT' is not applied"));
}

TEST_F(RoadSource, modifiers_scale) {
  TestRoad road = tilted_road();
  road.keys = "REFERENCE_LINE_START_S = 0.01\nREFERENCE_LINE_START_B = 0.02\n";
  const SourcePtr source =
      open(road, modifiers("SCALE_Z_GRID = 2\nSCALE_LENGTH = 3\nSCALE_WIDTH = 4\n"
                           "SCALE_SLOPE = 5\nSCALE_BANKING = 6"));
  EXPECT_NEAR(column_at(source, 15, 2).at(0).z, 2 * 1.6 + 0.05 * 15 + 0.12 * 2, 1e-12);
  const SourcePtr straightened = open(circle(10, 0.5, 64), modifiers("SCALE_CURVATURE = 0"));
  EXPECT_NEAR(straightened->bounds().height(), 2, 1e-12);
}

TEST_F(RoadSource, a_given_end_pulls_the_line_to_it) {
  TestRoad road = tilted_road();
  road.heading = [](double) { return 0.0; };
  road.slope = [](double) { return 0.0; };
  road.keys = "REFERENCE_LINE_END_X = 10\nREFERENCE_LINE_END_Y = 0.1\nREFERENCE_LINE_END_Z = 0.2\n";
  EXPECT_EQ(heights_at(open(road), 10, 0.1), Heights{2.2});
  EXPECT_EQ(heights_at(open(road), 0, 0), Heights{1});
}

TEST_F(RoadSource, voids_are_filled_and_flagged_or_left_as_the_mode_says) {
  TestRoad road = tilted_road("LRFI");
  road.height = [](double, double v) { return v == -1 || v == 0.5 ? kNan : 1 + v; };
  const SourcePtr last_valid = open(road, modifiers("GRID_NAN_MODE = 2\nGRID_NAN_OFFSET = 0.01"));
  EXPECT_EQ(heights_at(last_valid, 3, -1), Heights{0.51});
  EXPECT_EQ(heights_at(last_valid, 3, 0.5), Heights{1.01});
  EXPECT_EQ(column_at(last_valid, 3, 0.4).at(0).flags, cell::kFilled);
  EXPECT_EQ(column_at(last_valid, 3, -0.2).at(0).flags, 0);
  EXPECT_EQ(heights_at(open(road, modifiers("GRID_NAN_MODE = 1")), 3, 0.5), Heights{0});
  const SourcePtr kept = open(road, modifiers(""));
  EXPECT_EQ(heights_at(kept, 3, 0.4), Heights{});
  EXPECT_EQ(heights_at(kept, 3, -0.2), Heights{0.8});
}

TEST_F(RoadSource, the_ends_fade_to_the_reference_line) {
  const SourcePtr source =
      open(tilted_road(),
           modifiers("") + "$ROAD_CRG_OPTS\nBORDER_SMOOTH_UBEG = 2\nBORDER_SMOOTH_UEND = 4\n$\n");
  EXPECT_EQ(heights_at(source, 1, 0), Heights{0.55});
  EXPECT_EQ(heights_at(source, 5, 0), Heights{1.5});
  EXPECT_EQ(heights_at(source, 9, 0), Heights{0.475});
  EXPECT_NEAR(column_at(source, 1.2, 0).at(0).dzdx, 0.5 + 0.1 * 1.2, 1e-6);
}

TEST_F(RoadSource, the_reference_point_has_its_faded_height) {
  const std::string fade_in = "$ROAD_CRG_OPTS\nBORDER_SMOOTH_UBEG = 2\n$\n";
  EXPECT_EQ(heights_at(open(tilted_road(), fade_in), 1, 0), Heights{0.55});
  EXPECT_EQ(heights_at(open(tilted_road(), fade_in), 5, 0), Heights{1.5});

  // A lifted road fades to its reference line, which is lifted only if it has a height.
  TestRoad road = tilted_road();
  const std::string lifted = fade_in + modifiers("REFPOINT_Z = 2");
  EXPECT_EQ(heights_at(open(road, lifted), 1, 0), Heights{1.55});
  road.keys = "REFERENCE_LINE_START_Z = 7\n";
  EXPECT_EQ(heights_at(open(road, lifted), 1, 0), Heights{2.55});
}

TEST_F(RoadSource, where_two_fades_overlap_the_ends_counts) {
  const std::string fades = "$ROAD_CRG_OPTS\nBORDER_SMOOTH_UBEG = 8\nBORDER_SMOOTH_UEND = 8\n$\n";
  EXPECT_EQ(heights_at(open(tilted_road(), fades), 6, 0), Heights{0.8});
}

TEST_F(RoadSource, the_reference_point_has_the_heading_that_leads_up_to_it) {
  TestRoad road = tilted_road();
  road.heading = [](double u) { return u < 5 ? 0 : 0.5; };
  for (const char* keys : {"REFPOINT_U = 5", "REFPOINT_U_FRACTION = 0.5\nREFPOINT_U = 9"})
    EXPECT_EQ(heights_at(open(road, modifiers(keys)), -4, 0.5), Heights{-0.3}) << keys;
}

TEST_F(RoadSource, an_offset_for_voids_fills_them_unless_a_mode_keeps_them) {
  TestRoad road = tilted_road();
  road.height = [](double, double v) { return v == 1 ? kNan : 1 + v; };
  EXPECT_EQ(heights_at(open(road, modifiers("GRID_NAN_OFFSET = 0.05")), 3, 1), Heights{1.55});
  EXPECT_EQ(heights_at(open(road, modifiers("GRID_NAN_OFFSET = 0.05\nGRID_NAN_MODE = 0")), 3, 1),
            Heights{});
}

TEST_F(RoadSource, a_bend_has_the_heights_and_gradients_of_its_rows_and_sections) {
  TestRoad road = circle(5, 0.75, 2000);
  road.height = tilted_road().height;
  const SourcePtr source = open(road);
  size_t on_road = 0;
  for (const Point p : scattered_over({-7, -2, 7, 12}, 3000)) {
    const auto exact = [](double x, double y) {
      const double angle = std::atan2(x, 5 - y);
      return 1 + 0.5 * (angle < 0 ? angle + 2 * kPi : angle) + 0.2 * (5 - std::hypot(x, y - 5));
    };
    const bool inside = std::abs(std::hypot(p.x, p.y - 5) - 5) < 1 && (p.x > 0 || p.y > 5);
    const std::vector<Surface> column = column_at(source, p.x, p.y);
    ASSERT_EQ(column.size(), inside ? 1U : 0U) << p.x << " " << p.y;
    if (!inside) continue;
    ++on_road;
    ASSERT_NEAR(column[0].z, exact(p.x, p.y), 2e-4);
    ASSERT_NEAR(column[0].dzdx, (column_at(source, p.x + 1e-7, p.y).at(0).z - column[0].z) / 1e-7,
                1e-3);
    ASSERT_NEAR(column[0].dzdy, (column_at(source, p.x, p.y + 1e-7).at(0).z - column[0].z) / 1e-7,
                1e-3);
  }
  EXPECT_GT(on_road, 500U);
  EXPECT_EQ(count_undeclared(source), 0U);
}

TEST_F(RoadSource, a_lap_has_no_hole_where_its_ends_meet) {
  const std::string closed = modifiers("") + "$ROAD_CRG_OPTS\nREFLINE_CONTINUATION = 1\n$\n";
  for (const int missing : {-2, 0, 1, 3}) {
    const SourcePtr source =
        open(circle(10, (120.0 - missing) / 120, 120), missing == 3 ? closed : "");
    for (const Point p : scattered_over({-2, -0.7, 2, 0.9}, 2000)) {
      ASSERT_EQ(heights_at(source, p.x, p.y), Heights{0}) << missing << ": " << p.x << " " << p.y;
    }
  }
  EXPECT_EQ(heights_at(open(circle(10, 117.0 / 120, 120)), -0.7, 0), Heights{});
  EXPECT_EQ(said.warnings, "");
  open(tilted_road(), closed);
  EXPECT_THAT(said.warnings, HasSubstr("left open"));
}

TEST_F(RoadSource, a_road_that_passes_over_itself_has_two_surfaces_there) {
  TestRoad road = circle(10, 1.25, 200);
  road.slope = [&](double) { return 4 / (200 * road.du); };
  const SourcePtr source = open(road);
  const double x = 10 * std::sin(kPi / 4), y = 10 - 10 * std::cos(kPi / 4);
  EXPECT_EQ(heights_at(source, x, y), (Heights{0.5, 4.5}));
  EXPECT_EQ(column_at(source, x, y)[1].flags, cell::kDeck);
  EXPECT_EQ(heights_at(open(road, modifiers("SCALE_SLOPE = 0.1")), x, y), Heights{0.45});
}

TEST_F(RoadSource, a_grid_that_stays_in_its_file_gives_the_same_bits_on_every_thread) {
  const TestRoad road = winding_road(30);
  const SourcePtr streamed = open(road.write(dir / "long.crg"));
  const std::vector<Point> points = scattered_over(streamed->bounds(), 4000);
  Columns expected, got[2];
  parse_road(read_file(dir / "long.crg"), said)->sample(points, expected);
  std::thread other([&] { streamed->sample(points, got[0]); });
  streamed->sample(points, got[1]);
  other.join();
  for (Columns& columns : got) {
    ASSERT_EQ(columns.all().size(), expected.all().size());
    for (size_t i = 0; i < columns.all().size(); ++i)
      ASSERT_EQ(columns.all()[i].z, expected.all()[i].z);
  }
  const Point node = road.centre_line()[2345];
  EXPECT_NEAR(column_at(streamed, node.x, node.y).at(0).z, road.height(23.45, 0), 1e-8);
  std::filesystem::resize_file(dir / "long.crg", 1 << 20);
  EXPECT_THAT(error_of([&] { streamed->sample(points, got[0]); }), HasSubstr("became shorter"));
}

TEST_F(RoadSource, landmarks_are_its_posts_thinned_to_the_limit) {
  const SourcePtr source = open(tilted_road());
  std::vector<Point> posts, few;
  source->add_landmarks({8.9, -0.6, 11, 2}, 100, posts);
  EXPECT_EQ(posts.size(), 3U * 4);
  for (const Point p : posts) EXPECT_EQ(std::hypot(std::fmod(p.x, 0.5), std::fmod(p.y, 0.5)), 0);
  source->add_landmarks(source->bounds(), 21, few);
  EXPECT_EQ(few.size(), 21U);
  EXPECT_TRUE(std::any_of(few.begin(), few.end(), [&](Point p) { return p.y != few[0].y; }));
}

TEST_F(RoadSource, an_include_takes_the_outer_files_modifiers) {
  TestRoad road = tilted_road();
  road.sections = modifiers("REFLINE_OFFSET_Z = 5\nSCALE_Z_GRID = 2");
  dir.write("data/inner.crg", road.bytes());
  const auto including = [&](const std::string& name, const std::string& path,
                             const std::string& more = "") {
    return dir.write(name, "$CT\n$\n$ROAD_CRG_FILE\n" + path + "\n$\n" + more);
  };
  EXPECT_EQ(heights_at(open(including("a.crg", " data\\in\n ner.crg ! wrapped")), 5, 0),
            Heights{8});
  EXPECT_EQ(heights_at(open(including("b/b.crg", "../a.crg", modifiers(""))), 5, 0), Heights{1.5});
  const std::string from_here = std::filesystem::relative(dir / "a.crg").string();
  EXPECT_EQ(heights_at(open(including("c/d/e/f/g/h/i/j/c.crg", from_here)), 5, 0), Heights{8});

  const auto refused = [&](const std::string& path) {
    return error_of([&] { open(including("x.crg", path)); });
  };
  EXPECT_THAT(refused("gone.crg"),
              AllOf(HasSubstr("x.crg"), HasSubstr("gone.crg, which does not exist")));
  EXPECT_THAT(refused("x.crg"), HasSubstr("includes itself"));
  EXPECT_THAT(refused("data"), HasSubstr("not a regular file"));
  EXPECT_THAT(refused(" $UNDERFOOT_UNSET/a.crg"), HasSubstr("'UNDERFOOT_UNSET'"));
  EXPECT_THAT(refusal(read_file(dir / "a.crg")), HasSubstr("includes another file"));
}

TEST_F(RoadSource, control_files_and_data_may_be_included_in_any_order) {
  const auto including = [](const std::string& paths) {
    return "$ROAD_CRG_FILE\n" + paths + "\n$\n";
  };
  const auto open_text = [&](const std::string& text) { return open(dir.write("top.crg", text)); };
  TestRoad road = tilted_road();
  road.sections = "";
  dir.write("data.crg", road.bytes());
  dir.write("twice.crg", modifiers("SCALE_Z_GRID = 2\nREFLINE_OFFSET_Z = 10"));
  dir.write("thrice.crg", modifiers("SCALE_Z_GRID = 3"));
  road.sections = including("twice.crg");
  ASSERT_EQ(setenv("UNDERFOOT_TEST_ROADS", (dir / ".").c_str(), 1), 0);
  for (const std::string& text :
       {road.bytes(), including("twice.crg") + including("data.crg"),
        including("da\nta.crg\ntwice.crg"),
        including("$UNDERFOOT_TEST_ROADS/twice.crg") + including("data.crg")}) {
    EXPECT_EQ(heights_at(open_text(text), 5, 0), Heights{13}) << text.substr(0, 80);
  }
  EXPECT_EQ(heights_at(open_text(including("twice.crg\nthrice.crg\ndata.crg")), 5, 0),
            Heights{14.5});
  EXPECT_EQ(heights_at(open_text(modifiers("") + including("twice.crg\ndata.crg")), 5, 0),
            Heights{1.5});
  road.sections = including("data.crg");
  EXPECT_THAT(error_of([&] { open_text(road.bytes()); }), HasSubstr("hold road data"));
  EXPECT_THAT(error_of([&] { open_text(including("twice.crg")); }), HasSubstr("it has no data"));
}

TEST_F(RoadSource, channels_that_the_standard_lacks_are_refused) {
  TestRoad road = tilted_road();
  road.heading = [](double) { return 0.0; };
  for (const std::string channel : {"line x,m", "line y,m", "line u,m"}) {
    EXPECT_THAT(refusal(replaced(road.bytes(), "line phi,rad", channel)),
                AllOf(HasSubstr(channel), HasSubstr("not a channel of OpenCRG 1.2")));
  }
}

TEST_F(RoadSource, bad_headers_and_values_are_refused_with_the_cause) {
  const std::string text = tilted_road("LRFI").bytes(), binary = tilted_road("KRBI").bytes();
  EXPECT_THAT(
      refusal(replaced(text, "$ROAD_CRG_MODS", "$ROAD_CRG_MODS\ngrid_nan_mode = 2.000000000+e00")),
      HasSubstr("road:11: GRID_NAN_MODE is '2.000000000+e00'"));
  EXPECT_THAT(refusal(replaced(text, "INCREMENT = 0.5", "INCREMENT = 0,5")), HasSubstr("'0,5'"));
  EXPECT_THAT(refusal(replaced(text, " 0.9000000", " 0.9000O00")), HasSubstr("'0.9000O00'"));
  EXPECT_THAT(refusal(replaced(text, "END_U = 10", "END_U = 12")), HasSubstr("calls for 25 rows"));
  EXPECT_THAT(refusal(replaced(text, "section 2,m", "section 2,mm")), HasSubstr("'mm'"));
  EXPECT_THAT(refusal(replaced(text, "section 2,m", "section 7,m")),
              HasSubstr("section 2 is missing"));
  EXPECT_THAT(refusal(replaced(text, "#:LRFI", "#:LRFX")), HasSubstr("not a data format"));
  EXPECT_THAT(refusal(replaced(binary, "END_U = 10", "END_U = 1e15")),
              HasSubstr("END_U is '1e15'"));
  EXPECT_THAT(refusal(replaced(binary, "END_U = 10", "END_U = 1e6")), HasSubstr("truncated"));
  EXPECT_THAT(refusal(binary + "xyz"), HasSubstr("longer than its header says"));
  TestRoad wild = tilted_road();
  wild.height = [](double u, double) { return u == 2 ? 3e38 : 0; };
  EXPECT_THAT(refusal(wild.bytes()), HasSubstr("data row 5"));
  wild = tilted_road();
  wild.heading = [](double u) { return 6 * u; };
  EXPECT_THAT(refusal(wild.bytes()), HasSubstr("radians"));
}

TEST_F(RoadSource, a_truncated_file_is_refused_unless_it_lost_no_value) {
  for (const char* format : {"LRFI", "KRBI"}) {
    const std::string whole = tilted_road(format).bytes();
    size_t accepted = 0;
    for (size_t size = 0; size < whole.size(); ++size) {
      const std::vector<char> prefix(whole.data(), whole.data() + size);
      error_of([&] {
        EXPECT_EQ(heights_at(parse_road({prefix.data(), size}, said), 10, 1), Heights{2.2});
        ++accepted;
      });
    }
    EXPECT_EQ(accepted, 1U) << format;
  }
}

TEST_F(RoadSource, damaged_bytes_give_an_error_or_finite_heights) {
  std::mt19937_64 random(3);
  TestRoad road = circle(5, 0.9, 24);
  road.slope = road.banking = [](double) { return 0.02; };
  road.keys = "REFERENCE_LINE_END_X = -2.5\nREFERENCE_LINE_END_Y = 0.67\n";
  road.sections = modifiers("REFPOINT_U = 3.000\nREFPOINT_V = 0.500\nSCALE_WIDTH = 1.000");
  size_t accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    road.format = round % 2 == 0 ? "LRFI" : "KRBI";
    std::string bytes = road.bytes();
    for (int k = 0; k < 2; ++k)
      bytes[random() % bytes.size()] = "019e-.*$\n\x7F\xFF"[random() % 11];
    error_of([&] {
      const SourcePtr source = parse_road(bytes, said);
      Columns columns;
      source->sample(scattered_over(source->bounds(), 50), columns);
      for (const Surface& s : columns.all()) EXPECT_TRUE(std::isfinite(s.z + s.dzdx + s.dzdy));
      accepted += source->details().empty() ? 0 : 1;
    });
  }
  EXPECT_GT(accepted, 300U);
}

TEST_F(RoadSource, gives_the_reference_librarys_heights) {
  SKIP_WITHOUT_REAL_DATA();
  const std::filesystem::path folder = real_data() / "crg";
  std::string table = read_file(folder / "expected.csv");
  std::replace(table.begin(), table.end(), ',', ' ');
  std::istringstream rows(table.substr(table.find('\n')));
  size_t count = 0;
  std::string file;
  for (double x = 0, y = 0, z = 0; rows >> file >> x >> y >> z; ++count) {
    const auto column =
        column_at(open(folder / (file.starts_with("hand") ? "crg-txt" : "") / file), x, y);
    ASSERT_EQ(column.size(), 1U) << file << " " << x << " " << y;
    EXPECT_NEAR(column[0].z, z, 1e-6) << file << " " << x << " " << y;
  }
  EXPECT_EQ(count, 96U);
}

TEST_F(RoadSource, opens_every_sound_real_file_and_refuses_the_others) {
  SKIP_WITHOUT_REAL_DATA();
  const std::map<std::string, std::string> causes{
      {"belgian_block_truncated.crg", "1369435 bytes"},
      {"testOptionBorderMode.crg", "handmade_sloped_opt.crg, which does not exist"},
      {"handmade_platform.crg", "'2.000000000+e00'"}};
  size_t count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(real_data() / "crg")) {
    if (!is_road_file(entry.path())) continue;
    ++count;
    const auto cause = causes.find(entry.path().filename());
    EXPECT_THAT(
        error_of([&] { EXPECT_EQ(count_undeclared(open(entry.path())), 0U) << entry.path(); }),
        HasSubstr(cause == causes.end() ? "no error" : cause->second));
  }
  EXPECT_GT(count, 20U);
  EXPECT_EQ(said.warnings, "");
}

}  // namespace
}  // namespace underfoot::testing::road_source_test
