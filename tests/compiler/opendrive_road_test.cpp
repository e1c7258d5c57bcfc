// One OpenDRIVE road at a time, against closed forms.
#include "tests/compiler/opendrive_scene.hpp"

namespace underfoot::testing::xodr::road_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr double kMillimetre = 1e-3;
const std::string kAtStart = "s='0'";

using OpenDriveRoad = NetworkTest;

std::string height(double inner, double outer, double from = 0) {
  return text("<height sOffset='", from, "' inner='", inner, "' outer='", outer, "'/>");
}

TEST_F(OpenDriveRoad, each_geometry_has_its_height_by_arc_length_and_an_exact_rim) {
  struct Curve {
    std::string xml;
    double length;
    /// For a parameter from 0 to 1: x, y and the arc length.
    std::function<Vec3(double)> point;
  };
  const auto parabola = [](double p) {
    const double u = 30 * p, k = 0.02;
    return Vec3{u, k * u * u / 2, (u * std::hypot(1, k * u) + std::asinh(k * u) / k) / 2};
  };
  const auto circle = [](double p) {
    return Vec3{20 * std::sin(2 * p), 20 - 20 * std::cos(2 * p), 40 * p};
  };
  const auto clothoid = [](double p) {
    const double s = 40 * p, a = s * s / 1600;  // Fresnel's series.
    return Vec3{s * (1 - a * a / 10 + std::pow(a, 4) / 216 - std::pow(a, 6) / 9360),
                s * (a / 3 - std::pow(a, 3) / 42 + std::pow(a, 5) / 1320 - std::pow(a, 7) / 75600),
                s};
  };
  const double length = parabola(1).z;
  for (const Curve& curve : std::vector<Curve>{
           {"<line/>", 40,
            [](double p) {
              return Vec3{40 * p, 0, 40 * p};
            }},
           {arc(0.05), 40, circle},
           {"<spiral curvStart='0.05' curvEnd='0.05'/>", 40, circle},
           {"<spiral curvStart='0' curvEnd='0.05'/>", 40, clothoid},
           {"<poly3 a='0' b='0' c='0.01' d='0'/>", length, parabola},
           {"<paramPoly3 bU='30' cV='9'/>", length, parabola},
           {text("<paramPoly3 bU='", 30 / length, "' cV='", 9 / length / length, "'/>"), length,
            parabola},
           {text("<paramPoly3 pRange='arcLength' bU='", 30 / length, "' cV='", 9 / length / length,
                 "'/>"),
            length, parabola}}) {
    SCOPED_TRACE(curve.xml);
    CompiledScene& compiled =
        compile_roads(Road{.length = curve.length,
                           .plan = geometry(0, {}, 0, curve.length, curve.xml),
                           .elevation = cubic("elevation", kAtStart, 5, 0.1, -1e-3, 1e-5)}
                          .xml());
    EXPECT_THAT(warnings, IsEmpty());
    const auto surface = [&](double p, double t) {
      const Vec3 on = curve.point(p), way = curve.point(p + 1e-6) - curve.point(p - 1e-6);
      return Vec3{on.x - t * way.y / way.z, on.y + t * way.x / way.z,
                  5 + on.z * (0.1 + on.z * (-1e-3 + on.z * 1e-5))};
    };
    const Worst worst = worst_over({1e-4, -3.999, 0.9999, 3.999}, surface);
    EXPECT_WORST(worst, kMillimetre);
    for (int k = 1; k < 100; ++k) {
      for (const double t : {-4.001, 4.001})
        EXPECT_TRUE(compiled.at(surface(k / 100.0, t).plan()).status & UF_OUTSIDE) << k;
    }
  }
}

TEST_F(OpenDriveRoad, bank_and_grade_lean_the_cross_section_and_its_kerb) {
  compile_roads(
      Road{.plan = geometry(0, {}, 0, 40, arc(0.02)),
           .elevation = cubic("elevation", kAtStart, 0, 0.12),
           .lateral = cubic("superelevation", kAtStart, -0.1, -0.01),
           .lanes = section(lane(1, 4), lane(-1, 4) + lane(-2, 2, "sidewalk", height(0.2, 0.2)))}
          .xml());
  const auto surface = [](double s, double t) {
    const double a = s / 50, p = std::atan(0.12), roll = -0.1 - 0.01 * s, h = t < -4 ? 0.2 : 0;
    const double left = t * std::cos(roll) - h * std::sin(roll),
                 up = t * std::sin(roll) + h * std::cos(roll);
    return Vec3{(50 - left) * std::sin(a) - up * std::sin(p) * std::cos(a),
                50 - (50 - left) * std::cos(a) - up * std::sin(p) * std::sin(a),
                0.12 * s + up * std::cos(p)};
  };
  const Worst road = worst_over({0.1, -3.85, 39.9, 3.998}, surface),
              sidewalk = worst_over({0.1, -5.998, 39.9, -4.002}, surface);
  EXPECT_WORST(road, kMillimetre);
  EXPECT_WORST(sidewalk, kMillimetre);
}

TEST_F(OpenDriveRoad, lateral_profiles_keep_their_creases_without_fine_posts) {
  const auto strip = [](int id, const std::string& mode, const std::string& inside) {
    return text("<strip id='", id, "' ", mode, ">", inside, "</strip>");
  };
  const auto term = [](const std::string& tag, double a, double b = 0) {
    return "<" + tag + ">" + cubic("coefficients", kAtStart, a, b) + "</" + tag + ">";
  };
  using Height = std::function<double(double, double)>;
  for (const auto& [lateral, h] : std::vector<std::pair<std::string, Height>>{
           {cubic("crossfall", "side='left' s='0'", 0.03) +
                cubic("crossfall", "side='right' s='0'", 0.01, 1e-3),
            [](double s, double t) {
              return -std::abs(t) * std::tan(t > 0 ? 0.03 : 0.01 + s / 1000);
            }},
           {cubic("shape", "s='0' t='-4'", 0, 0.04) +
                cubic("shape", "s='0' t='1.3'", 0.212, -0.05) +
                cubic("shape", "s='30' t='-4'", 0, 0, 0.002),
            [](double s, double t) {
              return std::lerp(t < 1.3 ? 0.04 * (t + 4) : 0.212 - 0.05 * (t - 1.3),
                               0.002 * (t + 4) * (t + 4), std::min(s / 30, 1.0));
            }},
           {"<crossSectionSurface>" + term("tOffset", 0.3, 0.01) + "<surfaceStrips>" +
                strip(1, "", term("width", 2) + term("linear", -0.02)) +
                strip(2, "mode='relative'", term("linear", 0.05)) +
                strip(-1, "", term("width", 3) + term("quadratic", 0.002)) +
                strip(-2, "mode='independent'",
                      term("constant", 0.1, 0.001) + term("linear", 0.01)) +
                "</surfaceStrips></crossSectionSurface>",
            [](double s, double t) {
              const double dt = t - 0.3 - 0.01 * s;
              if (dt > 0) return dt < 2 ? -0.02 * dt : -0.04 + 0.05 * (dt - 2);
              return dt > -3 ? 0.002 * dt * dt : 0.1 + 0.001 * s + 0.01 * (dt + 3);
            }}}) {
    SCOPED_TRACE(lateral);
    const CompiledScene& compiled = compile_roads(Road{.lateral = lateral}.xml());
    const Worst worst = worst_height({0.01, -3.99, 39.99, 3.99}, h);
    EXPECT_WORST(worst, kMillimetre);
    for (const Zone& zone : compiled.terrain().zones)
      EXPECT_GE(compiled.terrain().lattice.spacing(zone.level), 0.5);
  }
}

TEST_F(OpenDriveRoad, kerbs_and_lane_borders_are_exact_edges) {
  const std::string widening = "<lane id='-1' type='driving'>" + cubic("width", "sOffset='0'", 3) +
                               cubic("width", "sOffset='10'", 3, 0, 0.002) + "</lane>";
  CompiledScene& compiled = compile_roads(Road{
      .lanes =
          cubic("laneOffset", kAtStart, 0.5, 0.02) +
          section(lane(1, 3) + lane(2, 1, "shoulder", "<material sOffset='0' surface='gravel'/>"),
                  widening + lane(-2, 2, "sidewalk", height(0.12, 0.16) + height(0.02, 0.02, 30)))}
                                              .xml());
  for (int k = 0; k < 400; ++k) {
    const double s = 0.05 + k * 0.1, centre = 0.5 + 0.02 * s;
    const double kerb = centre - 3 - 0.002 * std::pow(std::max(s - 10, 0.0), 2);
    EXPECT_NEAR(compiled.at({s, kerb + 1e-3}).z, 0, kMillimetre) << s;
    EXPECT_NEAR(compiled.at({s, kerb - 1e-3}).z, s < 30 ? 0.12 : 0.02, kMillimetre) << s;
    EXPECT_NEAR(compiled.at({s, kerb - 1.5}).z, s < 30 ? 0.15 : 0.02, kMillimetre) << s;
    EXPECT_EQ(compiled.at({s, kerb - 1e-3}).material, UF_MATERIAL_CONCRETE);
    EXPECT_EQ(compiled.at({s, centre + 2.999}).material, UF_MATERIAL_ASPHALT);
    EXPECT_EQ(compiled.at({s, centre + 3.001}).material, UF_MATERIAL_GRAVEL);
  }
}

TEST_F(OpenDriveRoad, level_lanes_keep_the_height_of_the_edge_inside_them) {
  compile_roads(Road{.lateral = cubic("superelevation", kAtStart, 0.05, 0.002),
                     .lanes = section(lane(1, 3) + lane(2, 1, "shoulder", "", "level='true'") +
                                          lane(3, 1, "border", "", "level='1'"),
                                      "")}
                    .xml());
  const Worst worst = worst_over({0.01, 0.01, 39.99, 4.99}, [](double s, double t) {
    const double roll = 0.05 + 0.002 * s;
    return Vec3{s, t * std::cos(roll), std::min(t, 3.0) * std::sin(roll)};
  });
  EXPECT_WORST(worst, kMillimetre);
}

TEST_F(OpenDriveRoad, a_border_gives_the_edge_and_a_single_side_leaves_the_other) {
  const std::string bordered =
      "<lane id='-2' type='driving'>" + cubic("border", "sOffset='0'", -5, -0.1) + "</lane>";
  open_roads(Road{.lanes = section(lane(1, 4), lane(-1, 3) + bordered) +
                           "<laneSection s='20' singleSide='true'><left>" + lane(1, 1) +
                           "</left></laneSection>"}
                 .xml());
  EXPECT_FALSE(outside(19.999, 3.9) || outside(30, 0.999) || outside(30, -7.999));
  EXPECT_TRUE(outside(20.001, 3.9) && outside(30, 1.001) && outside(30, -8.001));
}

TEST_F(OpenDriveRoad, a_jump_in_elevation_stays_a_step) {
  compile_roads(Road{.elevation = cubic("elevation", "s='17.3'", 0.396, -0.03) +
                                  cubic("elevation", kAtStart, 0, 0.02)}
                    .xml());
  const Worst worst = worst_height({17.263, -3, 17.337, 3}, [](double s, double) {
    return s < 17.3 ? 0.02 * s : 0.396 - 0.03 * (s - 17.3);
  });
  EXPECT_WORST(worst, kMillimetre);
  EXPECT_THAT(
      warnings,
      ElementsAre(HasSubstr("line 3: road '1': a road's height jumps by 0.050 m at s = 17.3")));
}

TEST_F(OpenDriveRoad, lanes_have_their_own_material_and_friction) {
  const std::string roads =
      Road{.lanes =
               section(lane(1, 3, "driving",
                            "<material sOffset='0' friction='0.95'/>"
                            "<material sOffset='20' surface='Black_Ice' friction='0.15'/>") +
                           lane(2, 1, "median"),
                       lane(-1, 3) + lane(-2, 1, "shoulder",
                                          "<material sOffset='0' surface='x7' friction='0'/>"))}
          .xml();
  CompiledScene& compiled = compile_roads(roads);
  EXPECT_FLOAT_EQ(compiled.at({19.999, 1}).friction, 0.95F);
  EXPECT_FLOAT_EQ(compiled.at({20.001, 1}).friction, 0.15F);
  EXPECT_EQ(material_at({30, 1}).name, "ice_0.15");
  EXPECT_FLOAT_EQ(material_at({30, 1}).friction_wet, 0.075F);
  EXPECT_EQ(material_at({30, 3.5}).name, "concrete");
  EXPECT_EQ(material_at({30, -3.5}).name, "asphalt");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("friction is 0")));

  open_roads(roads,
             "material = 'cobble'\nmaterials = { median = 'grass', 'x*' = 'sand', tram = 'rock' }");
  EXPECT_EQ(material_at({30, -1}).name, "cobble");
  EXPECT_EQ(material_at({30, 3.5}).name, "grass");
  EXPECT_EQ(material_at({30, -3.5}).name, "sand");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("'tram' matches no lane")));
}

class OpenDriveCrg : public NetworkTest {
 protected:
  static double wave(double u, double v) { return 0.02 * std::sin(u) + 0.01 * v; }

  /// 20 m long and 3 m wide, from (100, 50) to the north, and banked.
  void SetUp() override {
    TestRoad measured = crg_of(20, 3, wave);
    measured.keys =
        "REFERENCE_LINE_START_X = 100\nREFERENCE_LINE_START_Y = 50\n"
        "REFERENCE_LINE_START_PHI = 1.5707963267948966\nREFERENCE_LINE_START_B = 0.1\n";
    measured.sections = "";
    measured.write(folder / "wave.crg");
  }

  static Road road_with(const std::string& attributes) {
    return {.elevation = cubic("elevation", kAtStart, 1, 0.01),
            .more = "<surface><CRG file='wave.crg' zScale='2' " + attributes + "/></surface>"};
  }
};

TEST_F(OpenDriveCrg, an_attached_one_adds_to_the_road_within_its_range_and_its_width) {
  compile_roads(
      road_with("mode='attached' sStart='8' sEnd='40' sOffset='5' tOffset='-1' zOffset='0.1'")
          .xml());
  const Worst worst = worst_height({0.1, -3.9, 39.9, 3.9}, [](double s, double t) {
    const bool is_on = s > 8 && s < 25 && std::abs(t + 1) < 1.5;
    return 1 + 0.01 * s + (is_on ? 2 * wave(s - 5, t + 1) + 0.1 : 0);
  });
  EXPECT_WORST(worst, kMillimetre);
}

TEST_F(OpenDriveCrg, attached0_follows_the_curve_alone_and_may_be_turned_round) {
  Road road = road_with(
      "mode='attached0' orientation='opposite' sStart='0' sEnd='40' sOffset='30' zOffset='3'");
  road.plan = geometry(0, {}, 0, 40, arc(0.04));
  compile_roads(road.xml());
  const Worst worst = worst_over({10.002, -1.498, 29.998, 1.498}, [](double s, double t) {
    return Vec3{(25 - t) * std::sin(s / 25), 25 - (25 - t) * std::cos(s / 25),
                3 + 2 * wave(30 - s, -t)};
  });
  EXPECT_WORST(worst, kMillimetre);
}

TEST_F(OpenDriveCrg, genuine_and_global_ones_keep_their_own_line_and_banking) {
  compile_roads(
      road_with("mode='genuine' sStart='0' sEnd='40' sOffset='10' tOffset='-1' hOffset='0.1'")
          .xml());
  const Worst genuine = worst_over({0.002, -1.498, 19.998, 1.498}, [](double u, double v) {
    return Vec3{10 + u * std::cos(0.1) - v * std::sin(0.1),
                -1 + u * std::sin(0.1) + v * std::cos(0.1), 2 * (wave(u, v) + 0.1 * v)};
  });
  EXPECT_WORST(genuine, kMillimetre);
  EXPECT_NEAR(z(12, 3), 1.12, 1e-6);

  Road road = road_with("mode='global' sStart='0' sEnd='40'");
  road.plan = geometry(0, {80, 60}, 0, 40);
  compile_roads(road.xml());
  const Worst global = worst_height({90, 56.1, 110, 63.9}, [](double x, double y) {
    return std::abs(x - 100) < 1.5 ? 2 * (wave(y - 50, 100 - x) + 0.1 * (100 - x))
                                   : 1 + 0.01 * (x - 80);
  });
  EXPECT_WORST(global, kMillimetre);
}

TEST_F(OpenDriveCrg, one_that_misses_its_road_or_stands_clear_of_it_is_warned_of) {
  for (const char* missing :
       {"mode='attached' sStart='25' sEnd='40'", "mode='attached' tOffset='9'", "mode='global'"}) {
    open_roads(road_with(missing).xml());
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("line 8: road '1': a CRG has no data"))) << missing;
  }
  for (const std::string mode : {"mode='attached0'", "mode='genuine'"}) {
    open_roads(road_with(mode + " zOffset='-4'").xml());
    EXPECT_THAT(warnings,
                ElementsAre(::testing::ContainsRegex("rim lies 5.[0-9]* m below its road")));
  }
  open_roads(road_with("mode='attached0' zOffset='1.1'").xml());
  EXPECT_THAT(warnings, IsEmpty());

  // It covers all of this road, whose own height so does not count.
  Road narrow = road_with("mode='attached0' zOffset='-4'");
  narrow.length = 20, narrow.lanes = section(lane(1, 1), lane(-1, 1));
  open_roads(narrow.xml());
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(OpenDriveCrg, one_of_friction_replaces_the_lanes_and_leaves_the_height) {
  crg_of(20, 3, [](double u, double) { return 0.2 + 0.02 * u; }).write(folder / "wave.crg");
  CompiledScene& compiled =
      compile_roads(road_with("mode='attached0' purpose='friction' sStart='0' sEnd='40'").xml());
  for (const double s : {1.1, 9.7, 19.4}) {
    EXPECT_NEAR(compiled.at({s, 1.499}).friction, 0.2 + 0.02 * s, 0.011);
    EXPECT_FLOAT_EQ(compiled.at({s, 1.501}).friction, 0.8F);
    EXPECT_NEAR(compiled.at({s, 1}).z, 1 + 0.01 * s, kMillimetre);
  }
  EXPECT_THAT(refusal_of_roads(road_with("mode='attached' purpose='friction'").xml()),
              HasSubstr("attached0"));
}

TEST_F(OpenDriveCrg, an_objects_is_turned_repeated_and_hides_that_of_the_road) {
  const auto dent = [](double u, double v) { return -0.05 + 0.01 * u + 0.02 * v; };
  TestRoad patch = crg_of(4, 4, [&](double u, double v) { return v > 0.3 ? NAN : dent(u - 2, v); });
  patch.keys = "REFERENCE_LINE_START_U = -2\nREFERENCE_LINE_END_U = 2\n";
  patch.write(folder / "dent.crg");
  for (const bool hides : {true, false}) {
    Road road = road_with("mode='attached' sStart='0' sEnd='40'");
    road.more += text(
        "<objects><object type='roadSurface' s='5' t='0' hdg='1.5707963267948966' length='2' "
        "width='1.5' "
        "height='9' zOffset='9'><repeat s='5' length='10' distance='5' tStart='0' "
        "tEnd='0'/><surface>"
        "<CRG file='dent.crg' zScale='0.5' hideRoadSurfaceCRG='",
        hides, "'/></surface></object></objects>");
    compile_roads(road.xml());
    for (const double centre : {5, 10, 15}) {
      const Worst worst =
          worst_height({centre - 0.24, -1.4, centre + 1.4, 1.4}, [&](double s, double t) {
            const bool is_on = s < centre + 0.75 && std::abs(t) < 1;
            return 1 + 0.01 * s + (is_on ? dent(t, centre - s) / 2 : 0) +
                   (is_on && hides ? 0 : 2 * wave(s, t));
          });
      EXPECT_WORST(worst, kMillimetre);
      EXPECT_NEAR(z(centre - 0.6, 0),
                  1 + 0.01 * (centre - 0.6) + (hides ? 0 : 2 * wave(centre - 0.6, 0)), 1e-4);
    }
  }
}

TEST_F(OpenDriveCrg, a_missing_file_is_refused_for_a_road_and_left_out_for_an_object) {
  std::filesystem::remove(folder / "wave.crg");
  EXPECT_THAT(refusal_of_roads(road_with("mode='attached'").xml()),
              HasSubstr("line 8: road '1': <CRG>"));
  open_roads(Road{.more =
                      "<objects><object s='5' length='1' width='1'><surface><CRG file='wave.crg'/>"
                      "</surface></object></objects>"}
                 .xml());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("wave.crg does not exist")));
}

TEST_F(OpenDriveRoad, traffic_islands_are_raised_by_their_corners) {
  const auto corner = [](double s, double t, double raise) {
    return text("<cornerRoad s='", s, "' t='", t, "' dz='0' height='", raise, "'/>");
  };
  CompiledScene& compiled = compile_roads(Road{
      .elevation = cubic("elevation", kAtStart, 0, 0.02),
      .more =
          "<objects><object type='trafficIsland' s='5' t='0'><outlines><outline fillType='grass'>" +
          corner(5, -1, 0.1) + corner(15, -1, 0.2) + corner(15, 1, 0.2) + corner(5, 1, 0.1) +
          "</outline></outlines></object>"
          "<object type='trafficIsland' s='20' t='3' width='3' height='0.12'>"
          "<repeat s='20' length='18' distance='0'/></object>"
          "<object type='pole' s='2' t='0' length='1' width='1' height='3'/></objects>"}
                                              .xml());
  const Worst worst = worst_height({0.1, -3.9, 39.9, 3.9}, [](double s, double t) {
    if (s > 5 && s < 15 && std::abs(t) < 1) return 0.05 + 0.03 * s;
    return 0.02 * s + (s > 20 && s < 38 && t > 1.5 ? 0.12 : 0);
  });
  EXPECT_WORST(worst, kMillimetre);
  EXPECT_EQ(compiled.at({5.001, 0.999}).material, UF_MATERIAL_GRASS);
  EXPECT_EQ(compiled.at({4.999, 0.999}).material, UF_MATERIAL_ASPHALT);
  EXPECT_NEAR(compiled.at({30, 4.4}).z, 0.72, kMillimetre);
}

}  // namespace
}  // namespace underfoot::testing::xodr::road_test
