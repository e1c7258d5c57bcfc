// `underfoot compile` and `underfoot info`, as a user runs them.

#include <fcntl.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/analytic_database.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace underfoot::testing::compile_test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

/// An Esri ASCII grid of 2 m pixels whose centres run from (-20, -20) to (20, 20).
std::string grid(const std::function<double(double x, double y)>& value) {
  std::string text =
      "ncols 21\nnrows 21\nxllcenter -20\nyllcenter -20\ncellsize 2\nNODATA_value -9999\n";
  for (int y = 20; y >= -20; y -= 2) {
    for (int x = -20; x <= 20; x += 2) text += std::to_string(value(x, y)) + " ";
    text += "\n";
  }
  return text;
}

class CompileCommand : public ::testing::Test {
 protected:
  CompileCommand() {
    folder_.write("dem.asc", grid([](double x, double y) { return 10 + 0.25 * x + 0.125 * y; }));
  }

  Finished run(const Words& words) const {
    return run_underfoot(words, {.folder = folder_.path()});
  }
  std::string refusal(const Words& words) const {
    return refusal_of(words, {.folder = folder_.path()});
  }
  json info(const std::string& file) const {
    return json::parse(run({"info", file, "--json"}).out);
  }
  std::set<fs::path> files() const {
    return {fs::directory_iterator(folder_.path()), fs::directory_iterator()};
  }

  ScratchDir folder_;
};

TEST_F(CompileCommand, a_raster_becomes_a_database_that_info_describes) {
  const Finished compiled = run({"compile", "dem.asc", "-o", "site.ufdb"});
  ASSERT_EQ(compiled.status, 0) << compiled.err;
  EXPECT_THAT(compiled.out, StartsWith("site.ufdb: 1 zone, "));
  EXPECT_THAT(compiled.err, Not(HasSubstr("\r"))) << "a progress bar, with no terminal";

  const json site = info("site.ufdb");
  EXPECT_EQ(site["crs"], nullptr);
  EXPECT_EQ(site["origin"], json({0, 0, 0}));
  EXPECT_EQ(site["bounds"], json({-20, -20, 20, 20}));
  EXPECT_EQ(site["heights"], json({2.5, 17.5}));
  EXPECT_EQ(site["base_spacing"], 2);
  EXPECT_EQ(site["surface"], "linear");
  EXPECT_EQ(site["posts"], 21 * 21);
  EXPECT_EQ(site["bytes"], fs::file_size(folder_ / "site.ufdb"));
  EXPECT_EQ(site["materials"][1]["name"], "asphalt");
  EXPECT_THAT(compiled.out, HasSubstr(site["content_hash"].get<std::string>()));
  EXPECT_THAT(run({"info", "site.ufdb"}).out,
              AllOf(HasSubstr("x -20 to 20, y -20 to 20"), HasSubstr("2.500 to 17.500 m")));
}

TEST_F(CompileCommand, flags_and_layout_keys_give_the_same_database) {
  folder_.write("cover.asc", grid([](double x, double) { return x < 0 ? 42 : 71; }));
  folder_.write("site.toml", R"(spacing = 1.0
origin = [-5, -6, 7]
[[source]]
path = "dem.asc"
z_units = "ft"
z_offset = -100
[[landcover]]
path = "cover.asc"
legend = "nlcd"
)");
  const Finished by_layout = run({"compile", "site.toml", "-o", "a.ufdb", "--json"});
  const Finished by_flags =
      run({"compile", "dem.asc", "-o", "b.ufdb", "--json", "--threads", "1", "--spacing", "1",
           "--origin", "-5,-6,7", "--z-units", "ft", "--z-offset", "-100", "--landcover",
           "cover.asc", "--legend", "nlcd"});
  ASSERT_EQ(by_layout.status, 0) << by_layout.err;
  ASSERT_EQ(by_flags.status, 0) << by_flags.err;
  EXPECT_EQ(json::parse(by_layout.out)["content_hash"], json::parse(by_flags.out)["content_hash"]);
  EXPECT_EQ(info("b.ufdb")["origin"], json({-5, -6, 7}));

  const Words row = csv_rows(run({"query", "b.ufdb", "-8", "0"}).out).at(1);
  EXPECT_NEAR(std::stod(row[2]), 8 * 0.3048 - 100, 0.001);
  EXPECT_EQ(row[6], "forest");
}

TEST_F(CompileCommand, bad_input_gets_one_error_and_loses_nothing) {
  folder_.write("void.asc", grid([](double, double) { return -9999; }));
  folder_.write("junk.tif", "II*\1 this is no raster");
  folder_.write("cut.asc", read_file(folder_ / "dem.asc").substr(0, 1500));
  folder_.write("syntax.toml", "[[source]]\npath = dem.asc\n");
  folder_.write("key.toml", "[[source]]\npath = \"dem.asc\"\nz_unit = \"ft\"\n");
  folder_.write("lost.toml", "[[source]]\npath = \"lost.tif\"\n");
  folder_.write("old.ufdb", "the old output");
  const std::set<fs::path> before = files();

  const std::vector<std::pair<std::string, std::string>> inputs{
      {"absent.tif", "absent.tif"}, {"void.asc", "void.asc"},      {"junk.tif", "junk.tif"},
      {"cut.asc", "cut.asc"},       {"key.toml", "key.toml:3"},    {"syntax.toml", "syntax.toml:2"},
      {"lost.toml", "lost.tif"},    {"absent.toml", "absent.toml"}};
  for (const auto& [input, place] : inputs) {
    for (const char* output : {"old.ufdb", "new.ufdb"}) {
      EXPECT_THAT(refusal({"compile", input, "-o", output}), HasSubstr(place));
    }
  }
  EXPECT_EQ(files(), before);
  EXPECT_EQ(read_file(folder_ / "old.ufdb"), "the old output");
}

TEST_F(CompileCommand, bad_flags_are_named) {
  EXPECT_THAT(refusal({"compile", "dem.asc"}), StartsWith("--output is required"));
  EXPECT_THAT(refusal({"compile", "dem.asc", "-o", "a", "--spacing", "-1"}),
              HasSubstr("--spacing"));
  EXPECT_THAT(refusal({"compile", "dem.asc", "-o", "a", "--surface", "smoth"}),
              HasSubstr("smooth"));
  EXPECT_THAT(refusal({"compile", "dem.asc", "-o", "a", "--z_units", "ft"}),
              HasSubstr("did you mean \"--z-units\""));
  EXPECT_THAT(refusal({"compile", "dem.asc", "-o", "absent/a.ufdb"}),
              StartsWith("absent/a.ufdb: "));
}

TEST_F(CompileCommand, never_writes_over_its_own_input) {
  folder_.write("one.toml", "[[source]]\npath = \"dem.asc\"\n");
  folder_.write("tiles.toml", "[[source]]\npath = \"*.asc\"\n");
  const std::string dem = read_file(folder_ / "dem.asc");
  for (const char* input : {"dem.asc", "one.toml", "tiles.toml"}) {
    EXPECT_THAT(refusal({"compile", input, "-o", "./dem.asc"}), HasSubstr("is also an input"));
  }
  EXPECT_THAT(refusal({"compile", "one.toml", "-o", "one.toml"}), HasSubstr("is also an input"));
  EXPECT_EQ(read_file(folder_ / "dem.asc"), dem);
}

TEST_F(CompileCommand, draws_a_progress_bar_on_a_terminal_and_wipes_it) {
  const Descriptor terminal(::posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK));
  ASSERT_TRUE(terminal && ::grantpt(terminal.get()) == 0 && ::unlockpt(terminal.get()) == 0);
  Words command = underfoot_command({"compile", "dem.asc", "-o", "a.ufdb", "--spacing", "0.05"});
  command.insert(command.begin(), {"sh", "-c", R"(exec "$@" 2>"$0")", ::ptsname(terminal.get())});
  const Finished compiled =
      run_process(command, {.folder = folder_.path(), .environment = {"TERM=xterm"}});
  ASSERT_EQ(compiled.status, 0);

  std::string shown;
  for (char letter = 0; ::read(terminal.get(), &letter, 1) == 1;) shown += letter;
  EXPECT_THAT(shown,
              AllOf(HasSubstr("\r\033[K["), HasSubstr("% "), ::testing::EndsWith("\r\033[K")));
  EXPECT_THAT(compiled.out, Not(HasSubstr("%")));
}

using InfoCommand = CompileCommand;

const AnalyticSheet kFlat{[](double, double) { return 7.0; }};

TEST_F(InfoCommand, lists_each_zone_with_its_neighbours) {
  write_database(folder_ / "a.ufdb",
                 {{{{0, 0, 64, 64}, 1}, {{64, 0, 128, 32}, 0}, {{64, 32, 128, 64}, -1}}, {kFlat}});
  const json zones = info("a.ufdb")["zones"];
  ASSERT_EQ(zones.size(), 3);
  EXPECT_EQ(zones[0]["right"], json({1, 2}));
  EXPECT_EQ(zones[0]["left"], json::array());
  EXPECT_EQ(zones[1]["top"], json({2}));
  EXPECT_EQ(zones[2]["bottom"], json({1}));
  EXPECT_EQ(zones[2]["id"], 2);
  EXPECT_EQ(zones[2]["spacing"], 0.5);
  EXPECT_EQ(zones[2]["bounds"], json({64, 32, 128, 64}));
}

TEST_F(InfoCommand, text_stays_short_with_many_zones) {
  AnalyticTerrain terrain{{}, {kFlat}};
  for (double x = 0; x < 50; ++x) {
    for (double y = 0; y < 40; ++y) terrain.zones.push_back({{x, y, x + 1, y + 1}, 0});
  }
  write_database(folder_ / "a.ufdb", terrain);
  const std::string text = run({"info", "a.ufdb"}).out;
  EXPECT_THAT(text, HasSubstr("2000 zones"));
  EXPECT_LT(std::count(text.begin(), text.end(), '\n'), 20);
  EXPECT_EQ(info("a.ufdb")["zones"].size(), 2000);
}

TEST_F(InfoCommand, every_reader_refuses_a_missing_cut_or_foreign_database) {
  write_database(folder_ / "whole.ufdb", {{{{0, 0, 64, 64}, 0}}, {kFlat}});
  const std::string whole = read_file(folder_ / "whole.ufdb");
  folder_.write("cut.ufdb", whole.substr(0, whole.size() - 1));
  folder_.write("empty.ufdb", "");
  folder_.write("path.csv", "1,1\n9,9\n");
  const std::string name = unique_server_name();
  for (const std::string file : {"absent.ufdb", "cut.ufdb", "empty.ufdb", "dem.asc"}) {
    for (const Words& words : {Words{"info", file}, Words{"query", file, "1", "1"},
                               Words{"drive", file, "--path", "path.csv", "--speed", "9"},
                               Words{"serve", file, "--name", name}}) {
      EXPECT_THAT(refusal(words), StartsWith(file + ": "));
    }
  }
  EXPECT_EQ(segments_of(name), Words{});
}

}  // namespace
}  // namespace underfoot::testing::compile_test
