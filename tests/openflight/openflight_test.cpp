// OpenFlight databases as sources, through the real helper program.
#include <gmock/gmock.h>

#include <cstdlib>

#include "compiler/readers/materials.hpp"
#include "compiler/readers/mesh/mesh_source.hpp"
#include "tests/compiler/probes.hpp"
#include "tests/openflight/flt_writer.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace underfoot::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using Heights = std::vector<double>;

class OpenFlight : public ::testing::Test {
 protected:
  OpenFlight() {
    const std::filesystem::path program = underfoot_command({}).front();
    ::setenv("UNDERFOOT_OPENFLIGHT", (program.string() + "-openflight").c_str(), 1);
  }

  void write(const std::filesystem::path& name, const Flt& file) {
    std::filesystem::create_directories((dir / name).parent_path());
    dir.write(name, file.bytes());
  }
  void open(const std::string& bytes) {
    spec.path = dir.write("main.flt", bytes);
    source = open_mesh(spec, TerrainSettings(), builtin_materials(), said);
  }
  void open(const Flt& file) { open(file.bytes()); }
  template <class File>
  std::string refusal(const File& file) {
    return error_of([&] { open(file); });
  }
  Heights at(double x, double y = 5) const { return heights_at(source, x, y); }
  std::string material_at(double x) const {
    const uint16_t id = column_at(source, x, 5).at(0).material;
    return id == kNoMaterial ? "none" : builtin_materials()[id].name;
  }

  ScratchDir dir;
  SourceSpec spec;
  Transcript said;
  SourcePtr source;
};

TEST_F(OpenFlight, map_coordinates_stay_exact_in_faces_and_meshes) {
  const auto corner = [](double x, double y) {
    return Vertex{500000.01 + x, 5400000.01 + y, 1000.0001 + y / 10};
  };
  open(Flt()
           .face({corner(0, 0), corner(10, 0), corner(10, 10), corner(0, 10)})
           .mesh(2, {corner(20, 0), corner(30, 0), corner(30, 10), corner(20, 10)}));
  EXPECT_EQ(at(500003, 5400000.11), Heights{1000.0101});
  EXPECT_EQ(at(500023, 5400000.21), Heights{1000.0201});
  EXPECT_EQ(said.warnings, "");
}

TEST_F(OpenFlight, a_matrix_that_floats_may_have_rounded_draws_a_warning) {
  open(Flt().group().moved(500000, 5400000, 0).push().square(0, 1).pop());
  EXPECT_EQ(at(500005, 5400005), Heights{1});
  EXPECT_THAT(said.warnings, HasSubstr("0.5 m apart"));
}

TEST_F(OpenFlight, each_file_has_its_own_units_and_the_layout_may_overrule_them) {
  for (const auto& [code, metres] : {std::pair{0, 1.0}, {1, 1000}, {5, 0.0254}, {8, 1852}}) {
    open(Flt(code).square(0, 2));
    EXPECT_EQ(at(5 * metres, 5 * metres), Heights{2 * metres});
  }
  write("inches.flt", Flt(5).square(0, 120));
  open(Flt(4).external("inches.flt").moved(100, 0, 10));
  EXPECT_EQ(at(30.5, 0.1), Heights{6.096});
  EXPECT_EQ(at(30.8, 0.1), Heights{});

  EXPECT_THAT(refusal(Flt(3).square(0, 2)), HasSubstr("set units"));
  spec.units = 2;
  open(Flt(3).square(0, 2));
  EXPECT_EQ(at(15), Heights{4});
}

TEST_F(OpenFlight, only_what_is_seen_from_close_by_is_kept) {
  Flt file;
  // Coarse first, nested as a quadtree is, and overlapping so as to fade.
  file.group().push().level(900, 9000).push().square(0, 30).pop();
  file.level(0, 1000).push().group().push();
  file.level(0, 110).push().square(0, 10).pop().level(100, 1000).push().square(0, 20).pop();
  file.pop().pop().pop();
  // One level adds to another, and a third is moved.
  file.group().push().level(0, 5000).push().square(20, 0).pop();
  file.level(0, 50).push().square(20, 5).pop();
  file.level(50, 500).moved(0, 0, 9).push().square(20, 0).pop();
  file.level(1, 5000).moved(20, 0, 0).push().square(20, 7).pop().pop();
  open(file);
  EXPECT_EQ(at(5), Heights{10});
  EXPECT_EQ(at(25), (Heights{0, 5}));
  EXPECT_EQ(at(45), Heights{7});
  EXPECT_EQ(said.warnings, "");

  open(Flt().square(0, 0).level(500, 5000).push().square(0, 5).pop());
  EXPECT_EQ(at(5), Heights{0});
  EXPECT_THAT(said.warnings, HasSubstr("'lod' is not seen from close by"));
}

TEST_F(OpenFlight, switches_and_animations_show_their_first_state) {
  Flt file;
  file.choice(1, {0b0010, 0b1100}).push().add({111, 156});  // A light point has the first bit.
  for (const double z : {2, 4, 6}) file.object("o").push().square(0, z).pop();
  file.pop().group("flag", 0x40000000).push().square(20, 1).square(20, 3).pop();
  open(file);
  EXPECT_EQ(at(5), (Heights{4, 6}));
  EXPECT_EQ(at(25), Heights{1});
}

TEST_F(OpenFlight, hidden_faces_billboards_and_lines_are_no_ground) {
  open(Flt()
           .square(0, 0)
           .square(0, 2, {.hidden = true})
           .square(0, 4, {.billboard = 2})
           .square(0, 6, {.draw = 2})
           .square(0, 8, {.draw = 1}));
  EXPECT_EQ(at(5), (Heights{0, 8}));
}

TEST_F(OpenFlight, instances_replicas_and_mirrors_are_all_placed) {
  Flt file;
  file.define(7).push().square(0, 1).pop();
  file.instance(7).instance(7).moved(20, 0, 1);
  file.group().moved(60, 0, 0, {0, 1, -1, 0}).push().instance(7).moved(0, 10, 2).pop();
  file.group().moved(20, 0, 1).replicate(2).push().square(100, 0).pop();
  // If it were left looking down, it would be taken for the underside of the one above.
  file.object("o").moved(0, 0, 0, {-1, 0, 0, 1}).push().square(10, 0).pop().square(-20, 5);
  // The children of a node that OpenSceneGraph does not know are not those of the node before.
  file.group().moved(0, 0, 50).add({55, 48}).push().square(200, 3).pop();
  open(file);
  for (const auto& [x, z] :
       {std::pair{5, 1.0}, {25, 2}, {45, 3}, {105, 0}, {125, 1}, {145, 2}, {205, 3}}) {
    EXPECT_EQ(at(x), Heights{z}) << x;
  }
  EXPECT_EQ(at(165), Heights{});
  EXPECT_EQ(at(-15), (Heights{0, 5}));
}

TEST_F(OpenFlight, a_degree_of_freedom_stands_at_its_current_values) {
  FltRecord lift(14, 384);
  lift.point(40, {1, 0, 0}).point(64, {0, 1, 0}).set(104, 3.0);
  for (const size_t scale : {296, 328, 360}) lift.set(scale, 1.0);
  open(Flt().add(lift).push().square(0, 1).pop());
  EXPECT_EQ(at(5), Heights{4});
}

TEST_F(OpenFlight, every_kind_of_mesh_looks_up_and_may_be_continued) {
  std::vector<Vertex> strip;
  for (double x = 0; x <= 10000; ++x) strip.insert(strip.end(), {{x, 10, x / 8}, {x, 0, x / 8}});
  for (const int16_t kind : {1, 3}) {
    // Under a roof, a face that looked down would be dropped.
    open(Flt().mesh(kind, strip).square(0, 9));
    for (const double y : {0.5, 9.5}) EXPECT_EQ(at(2.5, y), (Heights{0.3125, 9}));
    EXPECT_EQ(at(9999.5), Heights{1249.9375});
  }
  open(Flt().mesh(4, {{0, 0, 1}, {10, 0, 1}, {10, 10, 1}, {5, 2, 1}, {0, 10, 1}}));
  EXPECT_EQ(at(5, 1), Heights{1});
  EXPECT_EQ(at(5, 5), Heights{});
}

TEST_F(OpenFlight, codes_textures_and_names_choose_materials_and_parts) {
  write("verge.flt", Flt().square(80, 0, {.material = 3}));
  Flt file;
  file.material(3, "Grass").texture(1, "C:\\textures\\track_01.rgb");
  file.square(0, 0, {.code = 14}).square(20, 0, {.code = 99}).square(40, 0, {.texture = 1});
  file.mesh(2, {{60, 0, 0}, {70, 0, 0}, {70, 10, 0}, {60, 10, 0}}, {.code = 9});
  file.external("verge.flt").group("Bus shelter roofs").push().square(0, 3).pop();
  spec.materials = {{"smc14", "asphalt"}, {"smc9", "concrete"}, {"track_*.rgb", "gravel"}};
  spec.exclude = {"* roofs"};
  open(file);
  EXPECT_EQ(at(5), Heights{0});
  for (const auto& [x, name] :
       {std::pair{5, "asphalt"}, {25, "none"}, {45, "gravel"}, {65, "concrete"}, {85, "grass"}}) {
    EXPECT_EQ(material_at(x), name) << x;
  }
  EXPECT_THAT(said.notes, HasSubstr("faces of 'smc99' take"));
  EXPECT_EQ(said.warnings, "");
}

TEST_F(OpenFlight, externals_are_found_as_windows_named_them) {
  write("tiles/east.flt", Flt().square(0, 1).external("../parts/Slab.flt").moved(20, 0, 0));
  write("parts/slab.flt", Flt().square(0, 2));
  write("parts/kit.flt", Flt().group("a").moved(0, 0, 2).push().square(0, 1).pop().square(0, 6));
  open(Flt()
           .external(".\\Tiles\\EAST.FLT")
           .external("D:\\project\\parts\\slab.flt")
           .moved(40, 0, 0)
           .external("parts/kit.flt<a>")
           .moved(60, 0, 0));
  for (const auto& [x, z] : {std::pair{5, 1.0}, {25, 2}, {45, 2}, {65, 3}}) {
    EXPECT_EQ(at(x), Heights{z}) << x;
  }
  EXPECT_THAT(refusal(Flt().external("parts/kit.flt<b>")), HasSubstr("no such node"));
}

TEST_F(OpenFlight, a_missing_external_is_refused_until_it_is_excluded) {
  Flt file;
  file.group("road").push().square(0, 0).pop().external("trees\\oak.flt").external("elm.flt");
  file.level(0, 100).level(100, 900).push().external("coarse.flt").pop();
  EXPECT_THAT(refusal(file),
              AllOf(HasSubstr("main.flt: it refers to 'trees\\oak.flt', which is not there"),
                    HasSubstr("`exclude` it: 'elm.flt', 'oak.flt'"), Not(HasSubstr("coarse"))));
  spec.exclude = {"oak.flt", "elm*"};
  open(file);
  EXPECT_EQ(at(5), Heights{0});
  EXPECT_EQ(said.warnings, "");

  spec.exclude = {};
  spec.include = {"road"};
  open(file);
  EXPECT_THAT(said.warnings, HasSubstr("'elm.flt', which is not there"));
}

TEST_F(OpenFlight, circles_depth_and_swarms_are_refused) {
  write("a.flt", Flt().external("main.flt"));
  EXPECT_THAT(refusal(Flt().external("a.flt")), HasSubstr("circle, main.flt > a.flt > main.flt"));

  write("0.flt", Flt().square(0, 0));
  for (int i = 1; i < 64; ++i) {
    const std::string next = std::to_string(i - 1) + ".flt";
    write(std::to_string(i) + ".flt", Flt().external(next).moved(0, 0, 1));
  }
  open(Flt().external("62.flt"));
  EXPECT_EQ(at(5), Heights{62});
  EXPECT_THAT(refusal(Flt().external("63.flt")), HasSubstr("limit of 64 files"));

  Flt swarm, chain, nest;
  swarm.define(0).push().square(0, 0).pop();
  chain = swarm;
  for (int i = 1; i <= 60; ++i) swarm.define(i).push().instance(i - 1).instance(i - 1).pop();
  EXPECT_THAT(refusal(swarm.instance(60)), HasSubstr("than the limit of 100000000"));
  for (int i = 1; i <= 600; ++i) chain.define(i).push().instance(i - 1).pop();
  EXPECT_THAT(refusal(chain.instance(600)), HasSubstr("deeper than the limit of 1000"));
  for (int i = 0; i < 2000; ++i) nest.group().push();
  EXPECT_THAT(refusal(nest), HasSubstr("deeper than the limit of 1000"));
}

TEST_F(OpenFlight, damage_is_refused_and_never_read_in_part) {
  const std::string whole = Flt().square(0, 0).square(20, 0).bytes();
  // Within the last face, at the end of each of its records, and in the palette.
  for (const size_t cut : {1, 4, 8, 28, 32, 50, 112, 300}) {
    EXPECT_THAT(refusal(whole.substr(0, whole.size() - cut)), HasSubstr("main.flt: byte ")) << cut;
  }
  EXPECT_THAT(refusal(std::string("v 0 0 0\n")), HasSubstr("not an OpenFlight file"));
  EXPECT_THAT(refusal(Flt().square(0, 0).add(FltRecord(72, 8).set(4, 12))),
              HasSubstr("not in the palette"));
  EXPECT_THAT(refusal(Flt().instance(3)), HasSubstr("no definition"));
  EXPECT_THAT(refusal(Flt().choice(2, {1, 2})), HasSubstr("lacks one of its masks"));
  EXPECT_THAT(refusal(Flt().pop()), HasSubstr("never began"));
  EXPECT_THAT(refusal(Flt(0, 6).square(0, 0)), HasSubstr("geocentric"));
  EXPECT_THAT(refusal(Flt()), HasSubstr("no faces"));
  open(whole + std::string(100, '\0'));
  EXPECT_EQ(at(25), Heights{0});
}

TEST_F(OpenFlight, the_program_finds_its_helper_or_says_what_to_install) {
  write("town.flt", Flt().square(0, 2, {.code = 14}).square(0, 7, {.code = 9}));
  dir.write("town.toml", R"([[source]]
path = "town.flt"
materials = { smc14 = "asphalt", smc9 = "concrete" }
)");
  const Words compile{"compile", "town.toml", "-o", "town.ufdb"};
  EXPECT_THAT(refusal_of(compile, {.folder = dir.path(),
                                   .environment = {"UNDERFOOT_OPENFLIGHT=" + dir.path().string() +
                                                   "/underfoot-openflight"}}),
              HasSubstr("install the package underfoot-openflight"));

  const Finished compiled =
      run_underfoot(compile, {.folder = dir.path(), .environment = {"UNDERFOOT_OPENFLIGHT="}});
  ASSERT_EQ(compiled.status, 0) << compiled.err;
  const auto rows = csv_rows(run_underfoot({"query", dir / "town.ufdb", "--points", "-"},
                                           {.input = "x,y,z\n5,5,3\n5,5,8\n"})
                                 .out);
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[1][2] + rows[1][6], "2.000000asphalt");
  EXPECT_EQ(rows[2][2] + rows[2][6], "7.000000concrete");
}

}  // namespace
}  // namespace underfoot::testing
