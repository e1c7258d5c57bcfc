// The command layer: values, options, help, and what every command has in common.

#include <gmock/gmock.h>

#include <sstream>

#include "base/json/json.hpp"
#include "cli/parser.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/program.hpp"
#include "underfoot/underfoot.h"

namespace underfoot::cli::arguments_test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using testing::error_of;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using testing::refusal_of;
using testing::run_underfoot;
using ::testing::StartsWith;
using testing::Words;

template <class Value>
Value parsed(const std::string& text) {
  Value value{};
  parse_value(text, value);
  return value;
}

TEST(Values, sizes_are_powers_of_1024_in_every_spelling) {
  for (const char* text : {"256M", "256m", "256MB", "256MiB", "256 MiB", "0.25G", "268435456"}) {
    EXPECT_EQ(parsed<Size>(text).bytes, uint64_t{256} << 20) << text;
  }
  for (const char* text : {"", "M", "0", "-1M", "12X", "1MM", "1,5G", "9999999T"}) {
    EXPECT_THAT(error_of([&] { parsed<Size>(text); }), HasSubstr("is not a size")) << text;
  }
}

TEST(Values, numbers_are_whole_texts_and_finite) {
  EXPECT_EQ(parsed<double>("-1.5e3"), -1500);
  for (const char* text : {"", "1,5", "12m", "nan", "inf", "1e999"}) {
    EXPECT_THAT(error_of([&] { parsed<double>(text); }), HasSubstr("is not a number")) << text;
  }
}

TEST(Values, integers_neither_wrap_nor_round) {
  EXPECT_EQ(parsed<uint64_t>("18446744073709551615"), UINT64_MAX);
  EXPECT_EQ(parsed<int>("010"), 10);
  EXPECT_EQ(error_of([] { parsed<uint32_t>("-1"); }), "-1 must be from 0 to 4294967295");
  EXPECT_THAT(error_of([] { parsed<uint32_t>("4294967296"); }), HasSubstr("must be from"));
  EXPECT_EQ(error_of([] { parsed<int>("2.5"); }), "'2.5' is not a whole number");
}

TEST(Values, points_and_boxes_need_all_their_numbers) {
  EXPECT_EQ(parsed<Point>("-3, 4.5").y, 4.5);
  EXPECT_EQ(parsed<Box>("-4,-3,2,1").width(), 6);
  for (const char* text : {"1", "1,", "1,2,3", "1,x"}) {
    EXPECT_THAT(error_of([&] { parsed<Point>(text); }), HasSubstr("write X,Y")) << text;
  }
  EXPECT_THAT(error_of([] { parsed<Box>("0,10,0,20"); }), HasSubstr("has no area"));
}

struct Sample {
  explicit Sample(const Words& words) {
    Syntax syntax;
    syntax.positional("FILE", file, "").replaced_by("--attach");
    syntax.positional("X", x, "");
    syntax.option("--attach", "NAME", name, "");
    syntax.option("-o,--output", "FILE", output, "");
    syntax.option("--bounds", "XMIN,YMIN,XMAX,YMAX", bounds, "");
    syntax.option("--count", "N", count, "").between(1, 9);
    syntax.option("--kind", "KIND", kind, "").one_of({"wet", "dry"});
    syntax.option("--tag", "TAG", tags, "").repeatable();
    syntax.flag("--json", json, "");
    parse_arguments("sample", syntax, words);
  }

  std::string file, name, output, kind;
  std::vector<std::string> tags;
  double x = 0;
  Box bounds;
  int count = 0;
  bool json = false;
};

TEST(Parser, negative_numbers_are_values_and_not_options) {
  EXPECT_EQ(Sample({"f", "-12.5"}).x, -12.5);
  EXPECT_EQ(Sample({"f", "-.5", "--json"}).x, -0.5);
  EXPECT_EQ(Sample({"f", "-1e3"}).x, -1000);
  EXPECT_EQ(Sample({"--bounds", "-4,-3,-2,-1"}).bounds.ymax, -1);
}

TEST(Parser, bounds_may_have_spaces_and_still_leave_the_file) {
  for (const Words& words :
       {Words{"--bounds", "-4", "-3", "2", "1", "2016"},
        Words{"--bounds", "-4,", "-3,", "2,", "1", "2016"}, Words{"2016", "--bounds=-4,-3,2,1"}}) {
    const Sample sample(words);
    EXPECT_EQ(sample.bounds.height(), 4);
    EXPECT_EQ(sample.file, "2016");
  }
}

TEST(Parser, an_option_can_stand_for_a_positional) {
  const Sample sample({"7", "--attach", "site"});
  EXPECT_EQ(sample.file, "");
  EXPECT_EQ(sample.x, 7);
  EXPECT_EQ(Sample({"--attach=site", "7"}).x, 7);
}

TEST(Parser, text_arrives_as_typed) {
  const Sample sample({"--tag", "[a,b]", "--tag=c=d", "-o", "x y.ufdb", "--", "--json"});
  EXPECT_THAT(sample.tags, ElementsAre("[a,b]", "c=d"));
  EXPECT_EQ(sample.output, "x y.ufdb");
  EXPECT_EQ(sample.file, "--json");
  EXPECT_FALSE(sample.json);
}

TEST(Parser, each_mistake_is_named) {
  const std::vector<std::pair<Words, std::string>> mistakes{
      {{"--cuont", "3"}, "unknown option '--cuont'; did you mean \"--count\"?"},
      {{"-json"}, "unknown option '-json'; did you mean \"--json\"?"},
      {{"--count"}, "--count: 1 required N missing"},
      {{"-o", "--json"}, "--output needs a value: --output FILE"},
      {{"-o", ""}, "--output: the value is empty"},
      {{"--count", "10"}, "--count: 10 must be from 1 to 9"},
      {{"--kind", "damp"}, "--kind: 'damp' is not known; use one of wet, dry"},
      {{"-o", "a", "--output", "b"}, "--output is given twice"},
      {{"--json=no"}, "json was given a disallowed flag override"},
      {{"f", "--cuont", "east"}, "unknown option '--cuont'"},
      {{"--bounds", "1", "2", "3", "--json"}, "--bounds: "},
      {{"--bounds", "1,2,3,4", "--bounds", "1,2,3,4"}, "--bounds is given twice"},
      {{"f", "east"}, "X: 'east' is not a number"},
      {{"f", "1", "2"}, "unexpected argument '2'"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(error_of([&] { return Sample(mistake.first); }),
                AllOf(StartsWith(mistake.second), HasSubstr("sample --help")));
  }
}

TEST(Json, is_valid_whatever_the_values) {
  const Json json = Json::object({{"name", "caf\xE9 \"<\n"}, {"x", NAN * 1.0}, {"mu", 0.8F}});
  EXPECT_EQ(json.text(), "{\"name\":\"caf\xEF\xBF\xBD \\\"<\\n\",\"x\":null,\"mu\":0.8}");
}

Words listed_commands() {
  Words names;
  std::istringstream lines(run_underfoot({"--help"}).out);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("  ")) names.push_back(line.substr(2, line.find(' ', 2) - 2));
  }
  return names;
}

TEST(Program, every_command_has_help_with_an_example) {
  const Words names = listed_commands();
  EXPECT_THAT(names,
              IsSupersetOf({"compile", "info", "serve", "status", "query", "drive", "demo"}));
  for (const std::string& name : names) {
    const testing::Finished help = run_underfoot({name, "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, AllOf(HasSubstr("Usage: underfoot " + name), HasSubstr("\nExample"),
                                HasSubstr(":\n  underfoot " + name)));
  }
  EXPECT_EQ(run_underfoot({"help", "info"}).out, run_underfoot({"info", "-h"}).out);
}

TEST(Program, prints_the_librarys_version) {
  const testing::Finished run = run_underfoot({"--version"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, std::string("underfoot ") + uf_version() + "\n");
}

TEST(Program, suggests_the_nearest_command) {
  EXPECT_THAT(refusal_of({"inof"}), StartsWith("unknown command 'inof'; did you mean \"info\"?"));
  EXPECT_THAT(refusal_of({"--verison"}), HasSubstr("did you mean \"--version\"?"));
  EXPECT_THAT(refusal_of({}), HasSubstr("underfoot --help"));
  EXPECT_THAT(refusal_of({"info"}), StartsWith("FILE is required"));
}

TEST(Program, fails_if_its_output_cannot_be_written) {
  EXPECT_THAT(refusal_of({"--version"}, {.output = "/dev/full"}),
              StartsWith("standard output: cannot write: No space left"));
}

}  // namespace
}  // namespace underfoot::cli::arguments_test
