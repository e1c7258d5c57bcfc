// Layouts, flags and point files, as people and their programs write them.
#include <gmock/gmock.h>

#include <cmath>

#include "base/settings/setting.hpp"
#include "base/settings/toml_screen.hpp"
#include "compiler/geo/points_file.hpp"
#include "compiler/layout/layout_file.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing::text_input_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

constexpr const char* kEveryKey = R"(crs = "EPSG:26911"
spacing = 10.0
origin = [220000.0, 4368000.1, 1950.0]
surface = "smooth"
tolerance = 0.01
min_spacing = 1e-05
max_slope = 45.0
clearance = 2.0

[[source]]
path = "höhe \"1\".tif"
crs = "EPSG:4326"
band = 2
nodata = nan
size = [5.0, 6.0]
z_range = [1.0, -2.0]
z_units = "us-ft"
z_offset = -3.5

[[source]]
path = "../models/interchange.obj"
units = "inch"
up = "y"
place = { x = 1.0, y = 2.0, z = 3.0, yaw_deg = 30.0 }
combine = "tunnel"
include = ["a,b", "c"]
exclude = ["Tree*"]
material = "cobble"
materials = { "Road*" = "asphalt", "*" = "grass" }
max_slope = 30.0
clearance = 0.5
spacing = 0.25

[[landcover]]
path = "nlcd.tif"
crs = "EPSG:5070"
band = 3
legend = "nlcd"

[[landcover]]
path = "lots.gpkg"
layer = "lots"
field = "SURFACE"
legend = { "1" = "asphalt", "pavé" = "cobble" }

[[material]]
name = "dune"
like = "sand"
friction = 0.62

[[river]]
path = "streams.gpkg"
layer = "main"
crs = "EPSG:4269"

[hazards]
spacing = 20.0

[[zone]]
name = "=ford\u000A<b>"
bounds = [1.0, 2.0, 3.0, 4.0]
spacing = 0.5
)";

TEST(LayoutFile, reads_every_key_and_writes_it_back) {
  const Layout layout = parse_layout(kEveryKey, "/maps/site/a.toml");
  EXPECT_EQ(layout_text(layout, "/maps/site"), kEveryKey);
  EXPECT_EQ(layout.origin[1], 4368000.1);
  EXPECT_EQ(layout.sources[0].path, "/maps/site/höhe \"1\".tif");
  EXPECT_EQ(layout.sources[1].where, "/maps/site/a.toml:20");
  EXPECT_EQ(layout.sources[1].units, 0.0254);
  EXPECT_EQ(layout.sources[1].combine, Combine::tunnel);
  EXPECT_THAT(layout.sources[1].materials,
              ElementsAre(Pair("Road*", "asphalt"), Pair("*", "grass")));
  EXPECT_EQ(layout.zones[0].bounds.xmax, 3);
  EXPECT_THAT(layout_text(layout, "/maps/other"), HasSubstr("\"../site/nlcd.tif\""));
  EXPECT_THAT(layout_text(layout, "/elsewhere"), HasSubstr("\"/maps/site/nlcd.tif\""));
}

TEST(LayoutFile, is_the_same_however_it_was_saved) {
  const std::u16string wide = u"spacing = 2\r\n[[source]]\r\npath = \"new/té😀.tif\"\r\n";
  for (const std::string& text :
       {utf16(u"\uFEFF" + wide, false), utf16(u"\uFEFF" + wide, true),
        std::string("\xEF\xBB\xBFspacing = 2.0\r[source]\rpath = \"new/té😀.tif\""),
        std::string("spacing = '2'\nsource = [{ path = \"new\\\\t\\u00e9😀.tif\" }]"),
        std::string("spacing = 2 # \xE9\n[[source]]\npath = 'new\\té😀.tif'")}) {
    const Layout layout = parse_layout(text, "a.toml");
    EXPECT_EQ(layout.spacing, 2);
    EXPECT_EQ(layout.sources.at(0).path, "new/té😀.tif");
  }
}

// toml++ has undefined behaviour for some of these letters wherever it looks for white space.
TEST(Toml, keeps_every_letter_of_a_text) {
  std::string text, letters;
  for (int code = 0xA1; code < 0xFEFF; ++code) {
    const bool is_space =
        code == 0x1680 || code == 0x180E || code == 0x3000 || (code >= 0x2000 && code <= 0x2060);
    if (is_space || (code >= 0xD800 && code < 0xE000)) continue;
    const std::u16string wide{u'\uFEFF', static_cast<char16_t>(code)};
    const std::string letter(trimmed(decode_text(utf16(wide, false), "a")));
    letters += "." + letter;
    text += "\\\n." + letter;
  }
  EXPECT_TRUE(parse_toml(R"(a = """)" + text + R"(""")", "a").children.at(0).content == letters);
}

TEST(LayoutFile, names_the_line_the_cause_and_the_way_out) {
  std::string deep = "a";
  for (int i = 0; i < 100000; ++i) deep += ".a";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\nspacnig = 1", "a.toml:2: unknown key \"spacnig\"; did you mean \"spacing\"?"},
      {"[[sources]]", "did you mean \"source\""},
      {"[[source]]\npath='a.tif'\nz-units='ft'", "a.toml:3: unknown key \"z-units\" in source"},
      {"[[source]]\npath='a.tif'\nup='z'", "a.toml:3: up does not apply to a.tif"},
      {"[[source]]\npath='a.obj'\nnodata=0", "which is a mesh"},
      {"[[source]]\npath='a.tif'\ntolerance=1", "move it above"},
      {"[[source]]\npath='a.obj'\nunits='inchs'", "did you mean \"inch\""},
      {"[[source]]\npath='a.obj'\nplace={yaw=3}", "did you mean \"yaw_deg\""},
      {"[[source]]", "a.toml:1: source has no path"},
      {"source = 'a.tif'", "start it with [[source]]"},
      {"spacing = 0", "greater than 0"},
      {"spacing = nan", "finite"},
      {"spacing = 0,5", "a.toml:1: not valid TOML"},
      {"spacing = '1 m'", "with no unit"},
      {"crs = “EPSG:1”", "straight quotes"},
      {"crs = „EPSG:1”", "straight quotes"},
      {"[[source]]\nplace = { x = 1,5 }", "write decimals with a point"},
      {"[[source]]\nplace = { x = 350; y = 600 }", "put commas between the keys"},
      {"origin = [1,5, 2,5]", "has 4 numbers; give [x, y, z], with points for decimals"},
      {"origin = [1]", "has 1 number"},
      {"[[zone]]\nbounds=[0,5,1,1]\nspacing=1", "enclose nothing"},
      {"[[material]]\nname='a'\nfriction=-1", "from 0 to 5"},
      {"[[landcover]]\npath='a.tif'\nlegend='ncld'", "did you mean \"nlcd\""},
      {"[hazards]\nleaf=1", "unknown key \"leaf\""},
      {"a = " + std::string(60000, '['), "not valid TOML"},
      {deep + " = 1", "dots"},
      {"\ncrs = '\xE9'", "a.toml:2: has a character that is not UTF-8; save the file as UTF-8"},
      {"[[source]]\nmaterials = { 'Stra\xDF' = 'ice' }", "a.toml:2: has a character that is not"},
      {utf16(u"spacing = 2", false), "save the file as UTF-8"},
      {"[[source]]\npath = \"maps\\dem.tif\"", "put it in single quotes"},
      {"[[source]]\npath = \"new\\terrain.tif\"", "a.toml:2: path has an escape"},
      {"größe = 1", "put a key or a text that has accents in quotes"},
      {"my key = 1", "put a key that has spaces in quotes"},
      {"crs = \"\"\"a\\\n  ü\"\"\"", "a.toml:2: not valid TOML"},
      {"spacing\u00A0= 1", "no-break spaces"},
      {std::string("II*\0\x08\0", 6), "not a text file"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(error_of([&] { parse_layout(entry.first, "a.toml"); }), HasSubstr(entry.second));
  }
}

std::string repeated(const std::string& text, size_t times) {
  std::string all;
  for (size_t k = 0; k < times; ++k) all += text;
  return all;
}

TEST(LayoutFile, has_its_values_counted_before_it_is_parsed) {
  const auto refusal = [](const std::string& text) {
    return error_of([&] { parse_layout(text, "a.toml"); });
  };
  const std::string most = repeated("1,", kMaxValuesInList - 1) + "1";
  EXPECT_THAT(refusal("origin = [" + most + "]"), HasSubstr("has 65536 numbers"));
  for (const std::string& list : {"[1," + most, R"([""" " """,)" + most, "[[1],[" + most}) {
    EXPECT_THAT(refusal("\norigin = " + list), HasSubstr("a.toml:2: a list has more than 65536"));
  }
  EXPECT_THAT(refusal("origin = '1," + most + "'"), HasSubstr("origin has more than 65536"));
  EXPECT_THAT(refusal(repeated("a = [" + std::string(kMaxValuesInList - 1, ',') + "\n", 64)),
              HasSubstr("a.toml:64: the file has more than 4194304 values"));
  EXPECT_EQ(parse_layout("# " + most + ",,\ncrs = '''\n" + most + ",,'''", "a.toml").crs,
            most + ",,");
  EXPECT_LT(parse_toml(std::string(1000, 'k') + " = [1]", "a").children[0].children[0].key.size(),
            100);
}

TEST(LayoutFile, of_scanned_zones_meets_the_limit_of_bytes_before_that_of_values) {
  Layout layout;
  layout.zones.push_back({"", "scanned", {0, 0, 1, 1}, 1});
  const std::string shortest = "\n" + layout_text(layout, "/");
  EXPECT_LT(kMaxLayoutBytes / shortest.size() * 8, kMaxValues);
  // After `full`, the limit is one value short of what 1000 more zones need.
  const std::string list = "\na = [" + std::string(kMaxValuesInList - 2, ',');
  const std::string full = repeated(list, 63) + list.substr(0, list.size() - 8000) + "\nb = 1";
  EXPECT_THAT(error_of([&] { screen_toml(full + repeated(shortest, 1000), "a"); }),
              HasSubstr("the file has more"));
  screen_toml(full + repeated(shortest, 999), "a");
}

TEST(Flags, stand_for_the_keys_of_one_source) {
  const Layout layout = read_input("in/a.obj", {{"units", "inch"},
                                                {"spacing", "0.25"},
                                                {"place", "1,-2,3,90"},
                                                {"exclude", "a,b"},
                                                {"exclude", "c"},
                                                {"materials", "Road*=asphalt,*=grass"},
                                                {"landcover", "b.tif"},
                                                {"legend", "1=ice"}});
  const Layout same = parse_layout(
      "spacing = 0.25\n[[source]]\npath = 'in/a.obj'\nunits = 'inch'\nexclude = ['a', 'b', 'c']\n"
      "place = { x = 1, y = -2, z = 3, yaw_deg = 90 }\n"
      "materials = { 'Road*' = 'asphalt', '*' = 'grass' }\n"
      "[[landcover]]\npath = 'b.tif'\nlegend = { 1 = 'ice' }",
      "a.toml");
  EXPECT_EQ(layout_text(layout, "."), layout_text(same, "."));
  EXPECT_THAT(error_of([] { read_input("a.tif", {{"z_units", "yd"}}); }), HasSubstr("--z-units: "));
  EXPECT_THAT(error_of([] {
                read_input("a.tif", {{"legend", "nlcd"}});
              }),
              HasSubstr("--landcover"));
}

TEST(Flags, override_a_layouts_own_keys_but_not_its_sources) {
  const ScratchDir folder;
  const auto file =
      folder.write("a.toml", "spacing = 1\ntolerance = 2\n[[source]]\npath = 'a.tif'");
  const Layout layout = read_input(file, {{"spacing", "4"}, {"surface", "smooth"}});
  EXPECT_TRUE(layout.spacing == 4 && layout.tolerance == 2 &&
              layout.surface == SurfaceKind::smooth);
  EXPECT_THAT(error_of([&] { read_input(file, {{"nodata", "0"}}); }), HasSubstr("in the layout"));
}

std::vector<double> numbers_in(const std::string& text) {
  const ScratchDir folder;
  std::vector<double> numbers;
  PointReader reader(folder.write("p.csv", text));
  for (PointRow p; reader.next(p);) {
    numbers.insert(numbers.end(), {p.x, p.y, p.z});
  }
  return numbers;
}

TEST(PointFile, is_the_same_however_it_was_saved) {
  for (const std::string& text : std::vector<std::string>{
           "x,y,z\n1234.5,-2,3\n4,5.25,\n", "1234.5,-2,3\n4,5.25", "  1234.5  -2\t3\n\n4 5.25\n",
           "1234,5 -2 3\n4 5,25\n", "\xEF\xBB\xBFX;Y;Z\r\n1234,5;-2;3\r\n;;\r\n4;5,25;\r\n",
           "sep=;\nRun 7, 2024\n\nName;Z [m];Northing (m);Easting (m)\na;3;-2;1.234,5\nb;;5,25;4",
           "\"x\",y,z_ref,z,note\n\"1,234.5\",\"-2\",3,9,\"a,\"\"b\nc\"\n4,5.25,,9,",
           "# by hand, 12\" apart\n# x y z\n1.2345e3 −2 +3\n# more\n4 5.25",
           "Wheel path\nstart,1234.5,-2,3\nend,4,5.25,", "x|y|z\r1 234,5|-2|3\rx|y|z\r4|5,25\r",
           "```csv\nx,y,z\n[m],m,-\n1234.5,-2,3\n4,5.25,\n```\n",
           "name,x,y,z\na,1234.5,-2,3\nb,4,5.25,\nTotal,1238.5,3.25,3\n",
           "//X,Y,Z\n2\n1234.5,-2,3\n4,5.25,\n",
           "//X Y Z Intensity\r\n2\r\n1234.5 -2 3 9\r\n4 5.25", "2\n1234.5,-2,3\n4,5.25,\n",
           "2\n1234.5 -2 3\n4 5.25\n", "Stra\xDF 7\nx,y,z,note\n1234.5,-2,3,caf\xE9\n4,5.25,,\n",
           utf16(u"\uFEFFx\ty\tz\r\n1234,5\t-2\t3\r\n4\t5,25\t\r\n", false)}) {
    EXPECT_THAT(numbers_in(text), ElementsAre(1234.5, -2, 3, 4, 5.25, INFINITY)) << text;
  }
}

TEST(PointFile, takes_an_unknown_third_column_for_a_height_only_in_metres) {
  EXPECT_THAT(numbers_in("x,y,Elevation (m a.s.l.)\n1,2,3"), ElementsAre(1, 2, 3));
  const ScratchDir folder;
  for (const std::string name : {"Z (ftUS)", "Elevation (US ft)", "depth", "value (cm)"}) {
    PointReader reader(folder.write("p.xyz", "x,y," + name + "\n1,2,3"));
    EXPECT_THAT(error_of([&] { reader.take_third_column_as_z(); }), HasSubstr("z_units")) << name;
  }
}

TEST(PointFile, passes_on_values_that_are_not_finite) {
  EXPECT_THAT(numbers_in("NaN,-inf,Infinity"),
              ElementsAre(::testing::IsNan(), -INFINITY, INFINITY));
  EXPECT_THAT(numbers_in("x,y\n"), ElementsAre());
}

TEST(PointFile, refuses_what_it_would_have_to_guess) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x,y\n1,2\n3,abc", "p.csv:3: y is 'abc'"},
      {"x,y\n1,\n", "p.csv:2: y is missing"},
      {"x,y\n1,2\n3\n", "p.csv:3: y is missing"},
      {"x,y\n2\n3\n1,2\n", "p.csv:3: y is missing"},
      {"x,y\n1.5\n1,2\n", "p.csv:2: y is missing"},
      {"//X,Y,Z\n3\n1,2,3\n4,5,6",
       "p.csv:2: '3' is neither a point nor the number of points, which is 2"},
      {"3\n1,2,3\n4,5,6", "p.csv:1: '3' is neither a point nor the number"},
      {"1,abc\n3,4", "p.csv:1:"},
      {"left,up\n47.1,8.2", "neither a point nor a header"},
      {"x;y\n1.020;330\n1.000;330", "decimals or thousands"},
      {"2 9\n0 0 0 0 0 0 1 0 0\n9 0 0 8 0 0 9 0 0", "Bezier"},
      {"x (ft),y (ft)\n1,2", "not in metres"},
      {"x,y\nm,ft\n1,2", "\"y\" is not in metres"},
      {"x,y,H\xF6he\n1,2,3", "p.csv:1: has a character that is not UTF-8"},
      {"x;y\n1\xA0"
       "234,5;2",
       "p.csv:2: has a character that is not UTF-8"},
      {utf16(u"1,2\n3,4", false), "save the file as UTF-8"},
      {"x,y,x\n1,2,3", "two columns are named x"},
      {"1,5,2,5", "no header"},
      {"x,y\n1,5,2,5", "4 cells"},
      {"1,2\n1,2,3", "3 cells"},
      {"x\ty\n1,234\t5,678", "decimals or thousands"},
      {"x;y\n1,5;220.000", "decimals or thousands"},
      {"x,y\n\"1,2\n3,4", "never closed"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(error_of([&] { numbers_in(entry.first); }), HasSubstr(entry.second));
  }
  EXPECT_THAT(numbers_in("x\ty\n1,234\t5\n0,5\t6"),
              ElementsAre(1.234, 5, INFINITY, 0.5, 6, INFINITY));
  EXPECT_THAT(numbers_in("x;y\n1.234,5;220.275"), ElementsAre(1234.5, 220275, INFINITY));
}

TEST(PointFile, is_read_across_the_ends_of_its_buffers) {
  std::u16string text = u"\uFEFFx,y,note\r\n";
  std::vector<double> expected;
  for (int i = 0; i < 40000; ++i) {
    for (const char digit : std::to_string(i)) text += static_cast<char16_t>(digit);
    text += u",1,😀\r\n";
    expected.insert(expected.end(), {1.0 * i, 1, INFINITY});
  }
  EXPECT_TRUE(numbers_in(utf16(text, true)) == expected);
}

}  // namespace
}  // namespace underfoot::testing::text_input_test
