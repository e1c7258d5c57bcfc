// OpenDRIVE files: their header, includes and packing, and the faults of their exporters.
#include <cpl_vsi.h>

#include "compiler/readers/materials.hpp"
#include "compiler/readers/source_kind.hpp"
#include "tests/compiler/opendrive_scene.hpp"

namespace underfoot::testing::xodr::file_test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class OpenDriveFile : public NetworkTest {
 protected:
  const Road ramp{.elevation = cubic("elevation", "s='0'", 1, 0.05)};

  static std::string reference(const std::string& proj) {
    return "<geoReference><![CDATA[" + proj + "]]></geoReference>";
  }

  std::filesystem::path write_gzip(const std::string& name, const std::string& bytes,
                                   int times = 1) {
    VSILFILE* out = VSIFOpenL(("/vsigzip/" + (folder / name).string()).c_str(), "wb");
    for (int k = 0; k < times; ++k) VSIFWriteL(bytes.data(), 1, bytes.size(), out);
    VSIFCloseL(out);
    return folder / name;
  }
};

TEST_F(OpenDriveFile, the_offset_turns_and_then_moves_and_the_crs_is_the_databases) {
  open_roads(ramp.xml(), "",
             reference("+proj=utm +zone=32 +datum=WGS84 +geoidgrids=missing.gtx +vunits=m") +
                 "<offset x='500000' y='5400000' z='100' hdg='0.5'/>");
  EXPECT_EQ(scene.crs, "EPSG:32632");
  const Surface surface = at({500000 + 20 * std::cos(0.5), 5400000 + 20 * std::sin(0.5)});
  EXPECT_NEAR(surface.z, 102, 1e-6);
  EXPECT_NEAR(surface.dzdy, 0.05 * std::sin(0.5), 1e-5);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(OpenDriveFile, is_reprojected_into_the_databases_crs) {
  const std::string own = "+proj=tmerc +lat_0=49 +lon_0=6.5 +datum=WGS84";
  const GdalTransform to_utm(own, "EPSG:32632");
  // RoadRunner writes the second.
  for (const std::string& written : {own, std::string("+lat_0=4.9e+1 +lon_0=6.5")}) {
    folder.write("roads.xodr", file(ramp.xml(), reference(written)));
    open("crs = 'EPSG:32632'\n[[source]]\npath = 'roads.xodr'");
    CompiledScene compiled(scene);
    Worst worst;
    for_each_point({0.001, -3.999, 39.999, 3.999}, 20, [&](Point p) {
      const uf_sample sample = compiled.at(to_utm(p));
      worst.add(sample.status == 0 ? sample.z - 1 - 0.05 * p.x : NAN, p);
    });
    EXPECT_WORST(worst, 1e-3);
    EXPECT_TRUE(compiled.at(to_utm({20, 4.001})).status & UF_OUTSIDE);
  }
  open("crs = 'EPSG:32632'\n[[source]]\npath = 'roads.xodr'\nplace = { x = 400000, y = 5000000 }");
  EXPECT_NEAR(z(400020, 5000000), 2, 1e-6);
}

TEST_F(OpenDriveFile, a_reference_that_cannot_be_trusted_leaves_it_local_and_says_so) {
  for (const char* proj : {"+lat_0=49 +lon_0=8", "+proj=utm +zone=32 +x_0=-604000 +y_0=-5792000",
                           "+proj=utm +zone=32 +lat_0=37 +x_0=0", "+proj=longlat +datum=WGS84",
                           "+proj=tmerc +nadgrids=../shift.gsb", "somewhere"}) {
    open_roads(ramp.xml(), "", reference(proj));
    EXPECT_EQ(scene.crs, "") << proj;
    EXPECT_THAT(notes, Contains(AllOf(HasSubstr("line 2: geoReference"), HasSubstr("give crs"))));
  }
  open_roads(ramp.xml(), "crs = 'EPSG:25832'", reference("somewhere"));
  EXPECT_EQ(scene.crs, "EPSG:25832");
}

TEST_F(OpenDriveFile, tells_its_bridges_tunnels_and_reference_lines) {
  Road road = ramp;
  road.more = "<objects><bridge s='5' length='10'/><tunnel s='30' length='50'/></objects>";
  SourceSpec spec;
  spec.path = folder.write("roads.xodr", file(road.xml(), "<offset x='100' z='10'/>"));
  const TerrainSettings settings;
  Opening opening{settings, builtin_materials(), *this, {}};
  const Alignment alignment = kind_of(spec).open(spec, opening).alignment;
  ASSERT_EQ(alignment.structures.size(), 2);
  EXPECT_EQ(alignment.structures[0].sections.front().left, (Vec3{105, 4, 11.25}));
  EXPECT_EQ(alignment.structures[1].kind, Structure::Kind::tunnel);
  EXPECT_NEAR(alignment.structures[1].sections.back().right.x, 140, 1e-5);
  EXPECT_NEAR(alignment.lines.at(0).back().x, 140, 1e-5);
}

TEST_F(OpenDriveFile, includes_stand_in_any_element) {
  std::filesystem::create_directory(folder / "parts");
  folder.write("parts/roads.xml", file(Road{.elevation = "<include file='heights.xml'/>"}.xml()));
  folder.write("parts/heights.xml", "<elevationProfile>" + ramp.elevation + "</elevationProfile>");
  open_roads("<include file='parts\\roads.xml'/>");
  EXPECT_NEAR(z(20, 0), 2, 1e-6);
  folder.write("parts/heights.xml", "\n\n<elevation s='0' a='1.0.0'/>");
  EXPECT_THAT(refusal_of_roads("<include file='parts/roads.xml'/>"),
              HasSubstr("heights.xml: line 3: road '1': <elevation>: a is '1.0.0'"));
}

TEST_F(OpenDriveFile, includes_that_loop_or_multiply_are_refused) {
  EXPECT_THAT(refusal_of_roads("<include file='roads.xodr'/>"), HasSubstr("includes itself"));
  EXPECT_THAT(refusal_of_roads(Road{.elevation = "<include file='./roads.xodr'/>"}.xml()),
              AllOf(HasSubstr("line 5: road '1': <include>"), HasSubstr("includes itself")));
  for (int level = 0; level < 6; ++level) {
    std::string body;
    for (int k = 0; k < 50 && level < 5; ++k) body += text("<include file='", level + 1, ".xml'/>");
    folder.write(text(level, ".xml"), file(body));
  }
  EXPECT_THAT(refusal_of_roads("<include file='0.xml'/>"), HasSubstr("8 levels or 1000 files"));
  EXPECT_THAT(refusal_of_roads("<include file='gone.xml'/>"), HasSubstr("line 3: <include>"));
}

TEST_F(OpenDriveFile, no_entity_is_expanded) {
  folder.write("more.xml", ramp.xml());
  EXPECT_THAT(
      refusal(folder.write("roads.xodr", "<!DOCTYPE OpenDRIVE [<!ENTITY more SYSTEM 'more.xml'>]>" +
                                             file("&more;"))),
      HasSubstr("line 1: it declares entities"));
}

TEST_F(OpenDriveFile, may_be_gzip_within_the_limits) {
  const std::string packed = read_file(write_gzip("roads.XODRZ", file(ramp.xml())));
  open_source("roads.XODRZ");
  EXPECT_NEAR(z(20, 0), 2, 1e-6);
  EXPECT_THAT(refusal(folder.write("cut.xodrz", packed.substr(0, packed.size() - 9))),
              HasSubstr("cut short"));
  EXPECT_THAT(refusal(write_gzip("tags.xodrz", std::string(1 << 20, '<'), 39)),
              HasSubstr("passes the limit"));
}

TEST_F(OpenDriveFile, the_faults_of_exporters_are_read_through) {
  const auto expect_ramp = [&](Road road, const std::string& warning,
                               const std::string& more = "") {
    road.elevation = road.elevation.empty() ? ramp.elevation : road.elevation;
    compile_roads(road.xml() + more);
    const Worst worst =
        worst_height({0.01, -3.9, 39.9, 3.9}, [](double x, double) { return 1 + 0.05 * x; });
    EXPECT_WORST(worst, 1e-3) << warning;
    if (warning.empty()) {
      EXPECT_THAT(warnings, IsEmpty());
    } else {
      EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr(": line "), HasSubstr("road '"),
                                              HasSubstr(warning))));
    }
  };
  const std::string first = geometry(0, {}, 0, 20), second = geometry(20, {20, 0}, 0, 20);
  expect_ramp(
      {.plan = second + geometry(20 - 1e-7, {20, 0}, 2, 1e-7) + geometry(20, {}, 0, 0, "") + first},
      "");
  expect_ramp({.elevation = "<elevation s=' 0 ' a='+1' b='0,05'/>"}, "");
  expect_ramp({.plan = first + geometry(0, {20, 0}, 0, 20)}, "their lengths are summed");
  expect_ramp({.plan = geometry(0, {}, 0, 25) + second}, "s is not the sum");
  expect_ramp({.length = 45, .plan = first + second}, "length is not that of its geometries");
  expect_ramp({.elevation = "<Elevation S='0' A='1' B='0.05'/>"}, "");
  expect_ramp({.lateral = "<superelevations/>"}, "<lateralProfile> has no 'superelevations'");
  expect_ramp({.lateral = "<superelevation s='0' b='0'/>"}, "<superelevation> has no a");
  expect_ramp({.lanes = section(lane(1, 4) + "<lane id='2' type='driving'/>", lane(-1, 4))},
              "no <width> or <border>");
  expect_ramp({.lanes = section(lane(1, 4) + lane(2, -1, "sidewalk"), lane(-1, 4))},
              "width is negative");
  expect_ramp(
      {}, "has no extent",
      Road{.id = "2", .length = 0.1, .plan = geometry(0, {}, 0, 0.1, "<paramPoly3/>")}.xml());
}

TEST_F(OpenDriveFile, slips_of_the_hand_are_read_as_they_were_meant) {
  open_roads(
      Road{.lanes = section(lane(1, 4, "sidewalk", "<height inner='0.15'/>"), lane(-1, 4))}.xml());
  EXPECT_NEAR(z(20, 3.9), 0.15, 1e-6);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("line 7: road '1': <height> lacks inner or outer")));

  open_roads(Road{.lateral = cubic("superElevation", "s='0'", 0.1)}.xml());
  EXPECT_NEAR(z(20, 2), 2 * std::tan(0.1), 1e-6);
  EXPECT_THAT(warnings, IsEmpty());
  open_roads(Road{.lateral = cubic("superelevation", "s='0'", 1)}.xml());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("in radians")));
  open_roads(Road{.plan = geometry(0, {}, 0, 40, "<paramPoly3 bU='38'/>")}.xml());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("38 m long, but its length is 40 m")));
}

TEST_F(OpenDriveFile, is_never_turned_about_a_far_origin) {
  const std::string turned = "[[source]]\npath = 'roads.xodr'\nplace = { yaw_deg = 90 }";
  folder.write("roads.xodr",
               file(ramp.xml(), reference("+proj=tmerc +lat_0=49 +lon_0=6.5 +datum=WGS84")));
  EXPECT_THAT(error_of([&] { open("crs = 'EPSG:32632'\n" + turned); }),
              HasSubstr("leave yaw_deg out"));
  open(turned);
  EXPECT_NEAR(z(0, 20), 2, 1e-6);
}

TEST_F(OpenDriveFile, a_lane_that_folds_ends_at_the_centre_of_its_curve) {
  open_roads(
      Road{.length = 6, .plan = geometry(0, {}, 0, 6, arc(1 / 3.0)), .elevation = ramp.elevation}
          .xml());
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("past the centre")));
  EXPECT_NEAR(z(0.5, 3), 1 + 0.075 * std::numbers::pi, 1e-4);
  EXPECT_TRUE(outside(-0.5, 3.2));
}

TEST_F(OpenDriveFile, what_is_no_road_is_refused_with_its_id_and_line) {
  for (const auto& [road, said] : std::vector<std::pair<Road, std::string>>{
           {{.plan = geometry(0, {}, 0, 40, "")}, "line 4: road '1': <geometry>: it is empty"},
           {{.plan = geometry(0, {}, 0, 40, "<spiral curvStart='0' curvEnd='1e6'/>")},
            "line 4: road '1': <geometry>: it curls"},
           {{.plan = geometry(0, {}, 0, 40, "<arc/>")},
            "line 4: road '1': <arc>: it has no curvature"},
           {{.plan = geometry(0, {}, 0, 1e9)}, "limit of 5000 km"},
           {{.plan = geometry(0, {}, 0, 20) + geometry(2e6, {20, 0}, 0, 20)}, "far past its end"},
           {{.elevation = "<elevation s='0' a='nan'/>"},
            "line 5: road '1': <elevation>: a is 'nan'"},
           {{.elevation = cubic("elevation", "s='0'", 0, 0, 0, 1e6)},
            "line 3: road '1': at s = 23.125: its height"},
           {{.lateral = cubic("superelevation", "s='0'", 3)}, "in radians"},
           {{.lateral = cubic("superelevation", "s='0'", 5)}, "in radians"},
           {{.lateral = cubic("crossfall", "s='0'", 2.5)}, "in radians"},
           {{.plan = geometry(0, {}, 0, 40, "<paramPoly3 bU='1' pRange='normalized'/>")},
            "line 4: road '1': <paramPoly3>: its curve is 1 m long, but its length is 40 m"},
           {{.plan = geometry(0, {}, 0, 40, "<paramPoly3 bU='10'/>")}, "its curve is 10 m long"},
           {{.lanes = section(lane(-1, 4), "")}, "line 7: road '1': <lane>: its id"},
           {{.lanes = section(lane(1, 4e6), "")}, "over 1 km"},
           {{.lanes = section(lane(1, 0), "")}, "has no road with a lane"},
           {{.more = "<a>"}, "not sound XML"}}) {
    EXPECT_THAT(refusal_of_roads(road.xml()), HasSubstr(said));
  }
  EXPECT_THAT(refusal(folder.write("other.xodr", "<OpenSCENARIO/>")), HasSubstr("no <OpenDRIVE>"));
}

}  // namespace
}  // namespace underfoot::testing::xodr::file_test
