// `underfoot query` and `underfoot drive`, on a file and on a server.

#include <gmock/gmock.h>

#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "cli/sample_csv.hpp"
#include "format/database.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace underfoot::testing::clients_test {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kHeader =
    "x,y,z,nx,ny,nz,material,friction,layer,water_depth,overlay,status\n";

/// Corrugated, so that it is exact between posts and a summary of it is not.
double ground(double x, double y) {
  return 0.5 * x + std::abs(std::remainder(y, 8));
}

/// 1024 pages, about 26 MiB.
const AnalyticTerrain kWide{{{{-1024, -1024, 1024, 1024}, 0}}, {{ground}}};
const Words kSmallMemory{"--memory", "3M", "--cursors", "8"};

/// Flat ground at 0, under a deck at 5 for x from -10 to 10.
const AnalyticTerrain kBridge{{{{-64, -64, 64, 64}, 0}},
                              {{[](double, double) { return 0.0; }},
                               {[](double, double) { return 5.0; },
                                [](double x, double) -> uint16_t {
                                  return std::abs(x) < 10 ? 2 | cell::kDeck : cell::kAbsent;
                                }}}};

class Client : public ::testing::Test {
 protected:
  std::string database(const AnalyticTerrain& terrain) const {
    write_database(folder_ / "a.ufdb", terrain);
    return folder_ / "a.ufdb";
  }
  std::string path(const std::string& text) const { return folder_.write("path.csv", text); }

  ScratchDir folder_;
};

using QueryCommand = Client;
using DriveCommand = Client;

TEST(Csv, text_stays_one_cell_and_no_formula) {
  EXPECT_EQ(cli::csv_text("wet clay"), "wet clay");
  EXPECT_EQ(cli::csv_text("a,\"b\""), "\"a,\"\"b\"\"\"");
  EXPECT_EQ(cli::csv_text("=1+1"), "'=1+1");
  EXPECT_EQ(cli::csv_text("@x\ny"), "\"'@x\ny\"");
}

TEST_F(QueryCommand, prints_one_row_for_a_point_with_negative_coordinates) {
  const std::string file =
      database({{{{-64, -64, 64, 64}, 0}}, {{[](double x, double) { return 0.5 * x; }}}});
  const Finished run = run_underfoot({"query", file, "-3.25", "-.5"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.out,
            std::string(kHeader) +
                "-3.25,-0.5,-1.625000,-0.447214,0.000000,0.894427,m0,0.9,0,0.000000,none,ok\n");
  EXPECT_THAT(run_underfoot({"query", file, "-0.0000001", "-0"}).out,
              HasSubstr("\n-0.0000001,0,0.000000,"));
}

TEST_F(QueryCommand, the_reference_height_picks_the_level) {
  const std::string file = database(kBridge);
  const Finished run =
      run_underfoot({"query", file, "--points", "-"},
                    {.input = "Y;X;Z\n1;0;1\n1;0;4,95\n1;0;-3\n900;20;9\n1;nan;0\n"});
  ASSERT_EQ(run.status, 0) << run.err;
  const std::vector<Words> rows = csv_rows(run.out);
  ASSERT_EQ(rows.size(), 6);
  const auto z_layer_status = [&](int i) { return Words{rows[i][2], rows[i][8], rows[i][11]}; };
  EXPECT_EQ(z_layer_status(1), (Words{"0.000000", "0", "ok"}));
  EXPECT_EQ(z_layer_status(2), (Words{"5.000000", "1", "ok"}));
  EXPECT_EQ(z_layer_status(3), (Words{"0.000000", "0", "below"}));
  EXPECT_EQ(z_layer_status(4), (Words{"0.000000", "0", "outside"}));
  EXPECT_EQ(z_layer_status(5), (Words{"nan", "0", "bad_input"}));
  EXPECT_EQ(csv_rows(run_underfoot({"query", file, "0", "1"}).out)[1][2], "5.000000");
  EXPECT_EQ(csv_rows(run_underfoot({"query", file, "0", "1", "1"}).out)[1][2], "0.000000");
}

TEST_F(QueryCommand, scattered_points_are_exact_on_a_server_that_holds_a_tenth_of_the_terrain) {
  const std::string file = database(kWide);
  Served server(file, kSmallMemory);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> anywhere(-1100, 1100);
  std::string points;
  for (int i = 0; i < 20000; ++i) {
    points += std::to_string(anywhere(random)) + "," + std::to_string(anywhere(random)) + "\n";
  }
  const Finished run =
      run_underfoot({"query", "--attach", server.name(), "--points", "-"}, {.input = points});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(run.err, "");

  const std::vector<Words> asked = csv_rows(points), rows = csv_rows(run.out);
  ASSERT_EQ(rows.size(), asked.size() + 1);
  for (size_t i = 0; i < asked.size(); ++i) {
    const double x = std::stod(asked[i][0]), y = std::stod(asked[i][1]);
    const bool inside = std::abs(x) <= 1024 && std::abs(y) <= 1024;
    ASSERT_EQ(std::stod(rows[i + 1][0]), x);
    ASSERT_EQ(rows[i + 1][11], inside ? "ok" : "outside") << x << " " << y;
    ASSERT_TRUE(!inside || std::abs(std::stod(rows[i + 1][2]) - ground(x, y)) < 1e-5);
  }
  EXPECT_TRUE(run.out == run_underfoot({"query", file, "--points", "-"}, {.input = points}).out);

  const json status = json::parse(run_underfoot({"status", server.name(), "--json"}).out);
  EXPECT_EQ(status["pages_late"], 0);
  EXPECT_LT(status["pages_loaded"], 4 * 1024) << "the points were not visited place by place";
}

TEST_F(QueryCommand, a_damaged_page_is_flagged_with_a_warning_and_the_rest_is_exact) {
  const std::string file = database(kWide);
  const uint64_t offset = Database(file).find_page({0, 0, 0})->offset;
  std::fstream(file, std::ios::in | std::ios::out).seekp(static_cast<int64_t>(offset) + 4)
      << "oops";
  Served server(file, kSmallMemory);
  for (const Words& words : {Words{"query", file, "--points", "-"},
                             Words{"query", "--attach", server.name(), "--points", "-"}}) {
    const Finished run = run_underfoot(words, {.input = "5,5\n70,5\n6,6\n"});
    const std::vector<Words> rows = csv_rows(run.out);
    ASSERT_EQ(rows.size(), 4) << run.err;
    EXPECT_EQ((Words{rows[1][11], rows[2][11], rows[3][11]}), (Words{"coarse", "ok", "coarse"}));
    EXPECT_THAT(run.err, AllOf(StartsWith("underfoot: warning: 2 answers flagged as coarse: "),
                               HasSubstr("page")));
  }
}

TEST_F(QueryCommand, a_dead_loader_gives_flagged_answers_and_a_warning) {
  Served server(database(kWide), kSmallMemory);
  const uf::Terrain keeps_it = uf::Terrain::attach(server.name());
  server.process().stop(SIGTERM);
  const Finished run = run_underfoot({"query", "--attach", server.name(), "900", "900"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, EndsWith(",coarse\n"));
  EXPECT_THAT(run.err, AllOf(HasSubstr("1 answer flagged as coarse"), HasSubstr("loader")));
}

TEST_F(QueryCommand, refuses_what_it_cannot_answer_before_printing) {
  const std::string file = database(kBridge);
  const std::string name = unique_server_name();
  EXPECT_THAT(refusal_of({"query", file}), HasSubstr("X Y [Z] or --points FILE"));
  EXPECT_THAT(refusal_of({"query", file, "1"}), HasSubstr("X Y [Z] or --points FILE"));
  EXPECT_THAT(refusal_of({"query", file, "1", "2", "--points", "-"}), HasSubstr("either"));
  EXPECT_THAT(refusal_of({"query", "--points", "-"}), HasSubstr("FILE.ufdb or --attach NAME"));
  EXPECT_THAT(refusal_of({"query", "--attach", name, "1", "2"}), HasSubstr(name));
  EXPECT_THAT(refusal_of({"query", file, "--points", path("x,y\n1,2\n3,four\n")}),
              HasSubstr("path.csv:3"));
  EXPECT_THAT(refusal_of({"query", file, "1", "2"}, {.output = "/dev/full"}),
              StartsWith("standard output"));
}

TEST_F(DriveCommand, reports_every_tick_and_traces_every_wheel) {
  const std::string trace = folder_ / "trace.csv";
  const Finished run = run_underfoot({"drive", database(kWide), "--path", path("-500,-3\n500,-3\n"),
                                      "--speed", "50", "--rate", "10", "--vehicles", "2",
                                      "--unpaced", "--strict", "--json", "--trace", trace});
  ASSERT_EQ(run.status, 0) << run.err;
  const json report = json::parse(run.out);
  EXPECT_EQ(report["ticks"], 200);
  EXPECT_EQ(report["queries"], 1600);
  EXPECT_EQ(report["degraded"], 0);
  EXPECT_LE(report["latency_ns"]["p50"], report["latency_ns"]["p99.9"]);
  EXPECT_LE(report["latency_ns"]["p99.9"], report["latency_ns"]["max"]);

  EXPECT_THAT(
      read_file(trace),
      StartsWith(
          "time,vehicle,wheel,x,y,z,nx,ny,nz,material,friction,layer,water_depth,overlay,status,"
          "generation,z_ref,exact_z,exact_nx,exact_ny,exact_nz,exact_water_depth\n"
          "0.000000,0,front_left,-497.2,-2.2,"));
  const std::vector<Words> rows = csv_rows(read_file(trace));
  ASSERT_EQ(rows.size(), 1601);
  for (size_t i = 1; i < rows.size(); ++i) {
    ASSERT_NEAR(std::stod(rows[i][5]), ground(std::stod(rows[i][3]), std::stod(rows[i][4])), 1e-5);
  }
}

TEST_F(DriveCommand, strict_fails_only_when_an_answer_is_degraded) {
  Words words{"drive", database(kBridge), "--path", path("0,0\n200,0\n"), "--speed",
              "99",    "--unpaced"};
  const Finished lenient = run_underfoot(words);
  EXPECT_EQ(lenient.status, 0);
  EXPECT_THAT(lenient.out, AllOf(HasSubstr("p99.9"), HasSubstr(" outside\n")));
  words.emplace_back("--strict");
  EXPECT_EQ(run_underfoot(words).status, 1);
  words.insert(words.end(), {"--duration", "0.5"});
  EXPECT_EQ(run_underfoot(words).status, 0);
}

TEST_F(DriveCommand, starts_on_exact_terrain_with_and_without_hints) {
  const std::string file = database(kWide), lane = path("-900,0\n900,0\n");
  Served server(file, kSmallMemory);
  for (Words words :
       {Words{"--attach", server.name()}, Words{"--attach", server.name(), "--no-hints"},
        Words{file, "--memory", "3M"}}) {
    words.insert(words.begin(), {"drive", "--path", lane, "--speed", "20", "--vehicles", "3",
                                 "--duration", "0.1", "--strict", "--json"});
    const Finished run = run_underfoot(words);
    ASSERT_EQ(run.status, 0) << run.out << run.err;
    EXPECT_EQ(json::parse(run.out)["queries"], 1200);
    EXPECT_EQ(json::parse(run.out)["paced"], true);
  }
}

TEST_F(DriveCommand, too_many_vehicles_for_the_memory_are_refused_with_its_own_options) {
  const Served server(database(kWide), {"--memory", "3M"});
  EXPECT_THAT(
      refusal_of({"drive", "--attach", server.name(), "--speed", "1", "--vehicles", "200",
                  "--duration", "0.01", "--path",
                  path("-999,0\n999,0\n999,512\n-999,512\n-999,-512\n999,-512\n")}),
      AllOf(HasSubstr("--memory"), HasSubstr("--vehicles"), ::testing::Not(HasSubstr("radius"))));
}

TEST_F(DriveCommand, ctrl_c_ends_it_with_a_report) {
  Served server(database(kBridge));
  const uf::Terrain terrain = uf::Terrain::attach(server.name());
  Process drive(underfoot_command({"drive", "--attach", server.name(), "--path", path("0,0\n9,0\n"),
                                   "--speed", "1", "--duration", "9999", "--json"}));
  while (terrain.cursor_status(0).queries == 0 && drive.errors().empty()) ::usleep(1000);
  const Finished run = drive.stop(SIGINT);
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(json::parse(run.out)["interrupted"], true);
  EXPECT_EQ(terrain.health().cursors, 0);
}

TEST_F(DriveCommand, refuses_what_it_cannot_drive_and_leaves_no_trace) {
  Served server(database(kBridge), {"--cursors", "2"});
  const std::string trace = folder_ / "trace.csv";
  const auto refusal = [&](const std::string& points, Words words) {
    words.insert(words.begin(), {"drive", "--attach", server.name(), "--path", path(points)});
    return refusal_of(words);
  };
  const std::string line = "0,0\n9,0\n";
  EXPECT_THAT(refusal("3,4\n3,4\n", {"--speed", "1"}), HasSubstr("path.csv: a path needs two"));
  EXPECT_THAT(refusal(line, {"--speed", "-1"}), StartsWith("--speed: -1 must be from 0"));
  EXPECT_THAT(refusal(line, {"--speed", "0"}), HasSubstr("--duration"));
  EXPECT_THAT(refusal(line, {"--speed", "1", "--memory", "9M"}), StartsWith("--memory"));
  EXPECT_THAT(refusal(line, {"--speed", "1", "--trace", path(line)}), HasSubstr("also an input"));
  EXPECT_THAT(refusal(line, {"--speed", "1", "--vehicles", "3", "--trace", trace}),
              HasSubstr("cursor"));
  EXPECT_FALSE(std::filesystem::exists(trace));
}

}  // namespace
}  // namespace underfoot::testing::clients_test
