// Where OpenDRIVE roads meet and cross, and the real networks.
#include "compiler/verify/verify.hpp"
#include "tests/compiler/opendrive_scene.hpp"

namespace underfoot::testing::xodr::network_test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr double kMillimetre = 1e-3, kQuarterTurn = std::numbers::pi / 2;

std::string rising(double height, double grade = 0) {
  return cubic("elevation", "s='0'", height, grade);
}

class OpenDriveNetwork : public NetworkTest {
 protected:
  /// A wheel along every driving lane, which asks with the height that it last had.
  struct Drive {
    Worst off_outside_junctions, off;
    Worst step;  ///< By how much more than the file it rises or falls within 2 cm.
  };
  static Drive drive(CompiledScene& compiled, const std::filesystem::path& network) {
    Drive found;
    for (const LanePath& path : LaneFollower::paths_in(network, 0.02)) {
      double z = path.points.front().z, wanted = NAN;
      for (const Vec3& point : path.points) {
        const uf_sample sample = compiled.at(point.plan(), z + 0.35);
        const double rise = sample.z - z, in_file = point.z - std::exchange(wanted, point.z);
        z = sample.status == 0 ? sample.z : NAN;
        (path.in_junction ? found.off : found.off_outside_junctions).add(z - point.z, point.plan());
        if (!std::isnan(in_file))
          found.step.add(std::max(std::abs(rise) - std::abs(in_file), 0.0), point.plan());
      }
    }
    return found;
  }

  void expect_verified(const CompiledScene& compiled) {
    VerifyOptions options;
    options.against.emplace(scene);
    EXPECT_TRUE(verify(compiled.database().path(), options, *this).passed());
    EXPECT_EQ(compiled.database().provenance().value_or(Provenance{}).tolerance, kMillimetre);
  }

  /// Four arms that end 10 m from the origin, with a right turn from each, and nothing between
  /// those.
  static std::string corners(double arm_height, const std::string& junction = "") {
    std::string body;
    for (int way = 0; way < 4; ++way) {
      const double heading = way * kQuarterTurn;
      const auto back = [&](double by) {
        return Point{-by * std::cos(heading), -by * std::sin(heading)};
      };
      body +=
          Road{text("arm", way), "-1", 10, geometry(0, back(20), heading, 10), rising(arm_height)}
              .xml();
      body += Road{text("turn", way),
                   "j",
                   10 * kQuarterTurn,
                   geometry(0, back(10), heading, 10 * kQuarterTurn, arc(-0.1)),
                   rising(2),
                   "",
                   section("", lane(-1, 4))}
                  .xml();
    }
    return body + "<junction id='j'>" + junction + "</junction>";
  }
};

TEST_F(OpenDriveNetwork, an_overpass_is_a_level_with_no_label) {
  CompiledScene& compiled = compile_roads(
      Road{}.xml() +
      Road{.id = "2", .plan = geometry(0, {10, -20}, 1, 40), .elevation = rising(4, 0.05)}.xml());
  const Point crossing{10 + 20 / std::tan(1), 0};
  const std::vector<uf_sample> all = compiled.all_at(crossing);
  ASSERT_EQ(all.size(), 2);
  EXPECT_NEAR(all[0].z, 0, kMillimetre);
  EXPECT_NEAR(all[1].z, 4 + 1 / std::sin(1), kMillimetre);
  EXPECT_THAT(warnings, IsEmpty());
  expect_verified(compiled);
}

TEST_F(OpenDriveNetwork, a_ramp_that_winds_over_itself_has_a_level_for_each_turn) {
  const double turn = 24 * std::numbers::pi;
  CompiledScene& compiled = compile_roads(Road{.length = 3 * turn,
                                               .plan = geometry(0, {}, 0, 3 * turn, arc(1 / 12.0)),
                                               .elevation = rising(0, 3 / turn)}
                                              .xml());
  const std::vector<uf_sample> all = compiled.all_at({14, 12});
  ASSERT_EQ(all.size(), 3);
  for (int k = 0; k < 3; ++k) EXPECT_NEAR(all[k].z, 0.75 + 3 * k, kMillimetre);
}

TEST_F(OpenDriveNetwork, a_ramp_that_climbs_away_over_a_road_keeps_its_heights) {
  CompiledScene& compiled =
      compile_roads(Road{}.xml() + Road{.id = "2", .elevation = rising(-0.55, 0.1)}.xml());
  const Worst top = worst_height({0.1, -3.9, 39.9, 3.9},
                                 [](double x, double) { return std::max(0.1 * x - 0.55, 0.0); });
  EXPECT_WORST(top, kMillimetre);
  EXPECT_EQ(compiled.all_at({15.49, 1}).size(), 1);
  EXPECT_EQ(compiled.all_at({15.51, 1}).size(), 2);
  expect_verified(compiled);
}

TEST_F(OpenDriveNetwork, a_junction_has_no_holes) {
  CompiledScene& compiled = compile_roads(corners(2));
  Worst worst;
  for_each_point({-9.9, -9.9, 9.9, 9.9}, 99, [&](Point p) {
    const double from_corner = std::hypot(10 - std::abs(p.x), 10 - std::abs(p.y));
    if (from_corner > 6.001) compare({p.x, p.y, 2}, worst);
    EXPECT_TRUE(from_corner > 5.999 || (compiled.at(p).status & UF_OUTSIDE) != 0);
  });
  EXPECT_WORST(worst, kMillimetre);
  EXPECT_EQ(compiled.at({0, 0}).material, UF_MATERIAL_ASPHALT);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(OpenDriveNetwork, only_the_outer_edges_of_a_network_are_rims) {
  open_roads(corners(2));
  std::vector<BreakLine> lines;
  scene.surfaces->add_break_lines(scene.surfaces->bounds(), lines);
  double length = 0;
  for (const BreakLine& line : lines)
    length += line.is_rim ? std::hypot(line.to.x - line.from.x, line.to.y - line.from.y) : 0;
  EXPECT_NEAR(length, 4 * (28 + 6 * kQuarterTurn), 0.01);
}

TEST_F(OpenDriveNetwork, roads_that_disagree_in_a_junction_are_blended_without_a_step) {
  const Streets streets{1, [](Point p) { return 0.02 * p.x + 0.01 * p.y; }};
  const std::filesystem::path path = folder.write("streets.xodr", streets.xml());
  open_source(path);
  EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr("blended in 1 junction; the worst is 0."),
                                          HasSubstr("in junction '0' at ("))));
  CompiledScene compiled(scene);
  const Drive found = drive(compiled, path);
  EXPECT_WORST(found.off_outside_junctions, kMillimetre);
  EXPECT_WORST(found.off, 0.1);
  EXPECT_WORST(found.step, 2 * kMillimetre);
  expect_verified(compiled);
}

TEST_F(OpenDriveNetwork, a_loose_tolerance_moves_no_edge) {
  const Streets streets{2, [](Point p) { return 2 * std::sin(p.x / 90); }};
  const std::filesystem::path path = folder.write("streets.xodr", streets.xml());
  open("tolerance = 0.2\n[[source]]\npath = 'streets.xodr'");
  CompiledScene compiled(scene);
  const Drive found = drive(compiled, path);
  EXPECT_WORST(found.off, 0.2);
  const Point kerb = Streets::crossing(0.5, Streets::kLane / Streets::kPitch);
  EXPECT_NEAR(compiled.at({kerb.x, kerb.y + 1e-3}).z - compiled.at({kerb.x, kerb.y - 1e-3}).z,
              Streets::kKerb, kMillimetre);
}

TEST_F(OpenDriveNetwork, a_junction_bends_to_meet_its_arms) {
  compile_roads(corners(2.06));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("the worst is 0.060 m")));
  const Worst arm = worst_height({-19.9, -3.9, -9.99, 3.9}, [](double, double) { return 2.06; }),
              middle = worst_height({-4, -4, 4, 4}, [](double, double) { return 2; });
  EXPECT_WORST(arm, kMillimetre);
  EXPECT_WORST(middle, kMillimetre);
}

TEST_F(OpenDriveNetwork, a_merge_outside_any_junction_is_blended_but_a_margin_gives_way) {
  const Road merging{.id = "2", .plan = geometry(0, {0, -12}, 0.2, 40), .elevation = rising(0.05)};
  CompiledScene& compiled = compile_roads(Road{}.xml() + merging.xml());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("the worst is 0.050 m")));
  Worst step;
  for (int k = 1; k < 1500; ++k)
    step.add(compiled.at({33, -9 + k * 0.008}).z - compiled.at({33, -9.008 + k * 0.008}).z,
             {33, 1.0 * k});
  EXPECT_WORST(step, 2 * kMillimetre);

  compile_roads(Road{.id = "2",
                     .plan = geometry(0, {0, -9}, 0, 40),
                     .elevation = rising(0.05),
                     .lanes = section(lane(1, 3) + lane(2, 6, "none"), "")}
                    .xml() +
                Road{}.xml());
  const Worst worst =
      worst_height({1, -8.9, 39, 3.9}, [](double, double y) { return y < -4 ? 0.05 : 0; });
  EXPECT_WORST(worst, kMillimetre);
}

TEST_F(OpenDriveNetwork, roads_of_one_junction_may_pass_over_each_other) {
  CompiledScene& compiled = compile_roads(Road{.junction = "j"}.xml() +
                                          Road{.id = "2",
                                               .junction = "j",
                                               .plan = geometry(0, {20, -20}, kQuarterTurn, 40),
                                               .elevation = rising(5)}
                                              .xml());
  const std::vector<uf_sample> all = compiled.all_at({21, 1});
  ASSERT_EQ(all.size(), 2);
  EXPECT_NEAR(all[0].z, 0, kMillimetre);
  EXPECT_NEAR(all[1].z, 5, kMillimetre);
}

TEST_F(OpenDriveNetwork, an_elevation_grid_overrides_the_roads_and_passes_into_each_arm) {
  const auto hump = [](double x, double y) {
    return 2.3 - 1e-3 * x * x + 1e-4 * y * y * y + 1e-3 * x * y;
  };
  std::string junction = "<planView>" + geometry(0, {-25, 0}, 0, 50) + "</planView><boundary>";
  for (int way = 0; way < 4; ++way) {
    junction +=
        text("<segment type='joint' roadId='arm", way,
             "' contactPoint='end' transitionLength='4'/>", "<segment type='lane' roadId='turn",
             way, "' boundaryLane='-1' sStart='begin' sEnd='end'/>");
  }
  junction += "</boundary><elevationGrid sStart='5' gridSpacing='5'>";
  for (int x = -20; x <= 20; x += 5) {
    junction +=
        text("<elevation center='", hump(x, 0), "' left='", hump(x, 5), " ", hump(x, 10), " ",
             hump(x, 15), "' right='", hump(x, -5), " ", hump(x, -10), " ", hump(x, -15), "'/>");
  }
  compile_roads(corners(2.1, junction + "</elevationGrid>"));
  EXPECT_THAT(warnings, IsEmpty());
  const Worst middle = worst_height({-5.5, -5.5, 5.5, 5.5}, hump);
  EXPECT_WORST(middle, kMillimetre);
  const Worst transition = worst_height({-9.999, -3.9, -6, 3.9}, [&](double x, double y) {
    const double u = (x + 10) / 4, slope = 0.012 + 1e-3 * y;
    return 2.1 + (hump(-6, y) - 2.1) * u * u * (3 - 2 * u) + 4 * slope * u * u * (u - 1);
  });
  EXPECT_WORST(transition, kMillimetre);
}

TEST_F(OpenDriveNetwork, a_junction_has_its_own_crg_and_objects) {
  crg_of(6, 6, [](double u, double v) {
    return 2 + 0.01 * u + 0.02 * v;
  }).write(folder / "middle.crg");
  compile_roads(corners(
      2, "<planView>" + geometry(0, {-10, 0}, 0, 20) +
             "</planView><surface><CRG file='middle.crg' mode='global'/></surface><objects>"
             "<object type='trafficIsland' s='7' t='0' radius='1' height='0.1'/></objects>"));
  const Worst worst = worst_height({-4.5, -3.5, 6.5, 3.5}, [](double x, double y) {
    if (x > 0 && x < 6 && std::abs(y) < 3) return 2 + 0.01 * x + 0.02 * y;
    return std::hypot(x + 3, y) < 1 ? 2.1 : 2;
  });
  EXPECT_WORST(worst, kMillimetre);
}

TEST_F(OpenDriveNetwork, gaps_between_linked_roads_and_at_kinks_are_paved) {
  const auto two_roads = [](double gap, const std::string& link) {
    return Road{.elevation = rising(0, 0.05), .more = link}.xml() +
           Road{.id = "2",
                .plan = geometry(0, {40 + gap, 0}, 0, 40),
                .elevation = rising(2 + 0.05 * gap, 0.05),
                .more = link}
               .xml();
  };
  compile_roads(
      two_roads(0.3, "<link><predecessor/><successor elementType='road' elementId='2'/></link>"));
  const Worst worst =
      worst_height({39, -3.99, 41, 3.99}, [](double x, double) { return 0.05 * x; });
  EXPECT_WORST(worst, kMillimetre);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("stops 0.300 m short")));
  open_roads(two_roads(0.3, ""));
  EXPECT_TRUE(outside(40.1, 0));
  open_roads(two_roads(0.01, ""));
  EXPECT_NEAR(z(40.005, 0), 2, kMillimetre);
  open_roads(Road{.plan = geometry(0, {}, 0, 20) + geometry(20, {20, 0}, 0.2, 20)}.xml());
  EXPECT_FALSE(outside(20.3, -3.5));
}

TEST_F(OpenDriveNetwork, a_step_between_linked_roads_is_warned_of_once) {
  const auto open_with_step = [&](double step, const std::string& junction) {
    open_roads(Road{.elevation = rising(0, 0.05),
                    .more = "<link><successor elementType='road' elementId='2'/></link>"}
                   .xml() +
               Road{.id = "2",
                    .junction = junction,
                    .plan = geometry(0, {40, 0}, 0, 40),
                    .elevation = rising(2 + step, 0.05),
                    .more = "<link><predecessor elementType='road' elementId='1'/></link>"}
                   .xml());
  };
  open_with_step(0.3, "-1");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("line 3: road '1': linked roads differ in height by "
                                              "0.300 m, where road '2' meets it at s = 40")));
  open_with_step(0.3, "9");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("blended")));
  open_with_step(-2, "9");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("differ in height by 2.000 m")));
  open_with_step(0, "-1");
  EXPECT_THAT(warnings, IsEmpty());
}

class RealNetworks : public OpenDriveNetwork, public ::testing::WithParamInterface<const char*> {};

TEST_P(RealNetworks, have_the_reference_heights_and_no_step_along_their_lanes) {
  SKIP_WITHOUT_REAL_DATA();
  const std::string name = GetParam() + std::string(".xodr");
  open_source(real_data() / "xodr" / name);
  CompiledScene compiled(scene);
  std::istringstream rows(read_file(real_data() / "xodr/expected.csv"));
  Worst exact, blended;
  for (std::string line; std::getline(rows, line);) {
    std::vector<std::string> cells;
    std::istringstream row(line);
    for (std::string cell; std::getline(row, cell, ',');) cells.push_back(cell);
    if (cells[0] != name) continue;
    const Vec3 point{std::stod(cells[6]), std::stod(cells[7]), std::stod(cells[8])};
    const uf_sample found = compiled.at(point.plan(), point.z + 0.35);
    const bool in_junction = line.find("junction") != std::string::npos;
    double apart = 0;
    std::istringstream others(cells[16]);
    for (double z = 0; others >> z;) apart = std::max(apart, std::abs(z - point.z));
    const double off = found.status == 0 ? std::abs(found.z - point.z) : NAN;
    in_junction ? blended.add(std::max(off - apart, 0.0), point.plan())
                : exact.add(off, point.plan());
  }
  EXPECT_WORST(exact, kMillimetre);
  EXPECT_LE(blended.value, 5 * kMillimetre);
  if (name == "trian_bridge.xodr") expect_verified(compiled);
  if (name != "Town04.xodr" && name != "a39_wolfsburg.xodr") return;
  const Drive found = drive(compiled, real_data() / "xodr" / name);
  EXPECT_WORST(found.off_outside_junctions, kMillimetre);
  EXPECT_WORST(found.off, 0.2);
  EXPECT_WORST(found.step, 3 * kMillimetre);
}

INSTANTIATE_TEST_SUITE_P(OpenDrive, RealNetworks,
                         ::testing::Values("Town04", "a39_wolfsburg", "trian_bridge",
                                           "fabriksgatan", "velodrome", "poly3_town",
                                           "cross_section", "lane_border", "object_crg",
                                           "handmade_shape_crg"),
                         [](const auto& file) { return file.param; });

}  // namespace
}  // namespace underfoot::testing::xodr::network_test
