// Scenarios, journals, and the C API's events on an embedded terrain.

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <atomic>
#include <thread>

#include "runtime/events/journal.hpp"
#include "runtime/events/scenario.hpp"
#include "tests/server/valley.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing::events_test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::StartsWith;
using enum EventKind;

std::string stored(const std::string& name) {
  return read_file(source_path("tests/fuzz/seeds") / name);
}

Bytes stored_journal() {
  const std::string text = stored("journal/version1.ufj");
  return {text.begin(), text.end()};
}

void expect_stored_events(const std::vector<Cue>& cues) {
  const std::vector<Event> expected{
      {.kind = flood, .id = "storm", .stage = 0.5},
      {.kind = flood, .id = "storm", .stage = 1.5},
      {.kind = flood, .id = "storm", .stage = 2.5},
      {.kind = fire, .at = Point{100, 100}, .min_density = 0.25, .radius = 30, .fraction = 0.5},
      {.kind = patch, .bounds = Box{10, -5.5, 20, 0.1}, .z_range = {{-1, 3}}, .friction = 0.2},
      {.kind = patch, .at = Point{50, -60}, .radius = 7, .material = "m11"},
      {.kind = barrier, .crest = 9, .line = {{300, -100}, {300, 0}, {310, 100}}},
      {.kind = flood, .at = Point{400, 1}, .level = 4},
      {.kind = weather, .wetness = 0.75},
      {.kind = retreat, .id = "storm"},
      {.kind = undo},
      {.kind = reset}};
  ASSERT_EQ(cues.size(), expected.size());
  for (size_t i = 0; i < cues.size(); ++i) {
    EXPECT_TRUE(is_same_event(cues[i].timed.event, expected[i])) << i;
    EXPECT_EQ(cues[i].timed.time, i + 1);
    EXPECT_EQ(cues[i].timed.step, i + 1);
  }
}

/// The time of each event, and one of its numbers.
std::vector<std::pair<double, double>> course_of(const std::string& text,
                                                 std::optional<double> Event::*number) {
  std::vector<std::pair<double, double>> course;
  for (const Cue& cue : parse_scenario(text, "s.toml")) {
    course.emplace_back(cue.timed.time, (cue.timed.event.*number).value_or(-1));
  }
  return course;
}

TEST(Scenario, of_version_1_is_read_as_utf8_and_refused_in_other_encodings) {
  const std::string plain = stored("scenario/version1.toml");
  std::string windows = "\xEF\xBB\xBF", wide = "\xFF\xFE";
  for (const char c : plain) windows += c == '\n' ? "\r\n" : std::string(1, c);
  for (const char c : windows.substr(3)) wide += {c, '\0'};
  for (const std::string& text : {plain, windows}) {
    expect_stored_events(parse_scenario(text, "s.toml"));
  }
  for (const std::string& text : {wide, wide.substr(2), "# caf\xE9\n" + plain}) {
    EXPECT_THAT(error_of([&] { parse_scenario(text, "s.toml"); }),
                HasSubstr("save the file as UTF-8"));
  }
}

TEST(Scenario, a_series_runs_from_what_stood_to_its_own_number) {
  EXPECT_THAT(course_of("[[event]]\nkind='flood'\nid=1\nlevel=2\ntime=10\nduration=4\nstep=2\n"
                        "[[event]]\nkind='flood'\nid=1\nlevel=6\n",
                        &Event::level),
              ElementsAre(Pair(0, 6), Pair(10, 6), Pair(12, 4), Pair(14, 2)));
  EXPECT_THAT(course_of("[[event]]\nkind='fire'\nat=[1,2]\nduration=2\n", &Event::fraction),
              ElementsAre(Pair(0, 0), Pair(1, 0.5), Pair(2, 1)));
  EXPECT_THAT(course_of("[[event]]\nkind='fire'\nat=[1,2]\nradius=80\nduration=2\n"
                        "[[event]]\nkind='reset'\ntime=1.5\n",
                        &Event::radius),
              ElementsAre(Pair(0, 0), Pair(1, 40), Pair(1.5, -1), Pair(2, 80)));
  const std::vector<Cue> hour =
      parse_scenario("[[event]]\nkind='flood'\nstage=0.3\nduration=3600\n", "s.toml");
  EXPECT_EQ(hour.size(), 201);
  EXPECT_EQ(hour.back().timed.event.stage, 0.3);
  EXPECT_EQ(hour.front().timed.event.id, "event-1");
  EXPECT_EQ(hour.back().timed.event.id, "event-1");
}

TEST(Scenario, a_mistake_names_its_line_and_the_way_out) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"kind='flod'", "s.toml:2: kind cannot be \"flod\"; did you mean \"flood\"?"},
      {"knid='flood'", "s.toml:2: unknown key \"knid\" in event; did you mean \"kind\"?"},
      {"kind='flood'\nlevl=1", "s.toml:3: unknown key \"levl\" in event; did you mean \"level\"?"},
      {"kind='flood'", "s.toml:1: flood: give level"},
      {"kind='flood'\nlevel=nan", "s.toml:3: level is nan"},
      {"kind='flood'\nlevel=2,5", "s.toml:3: not valid TOML"},
      {"kind='flood'\nlevel=2\nduration=5", "add from"},
      {"kind='flood'\nstage=2\nfrom=1", "add duration"},
      {"kind='flood'\nstage=2\nfrom=-1\nduration=3", "stage cannot be -1"},
      {"kind='undo'\ntime=-1", "s.toml:3: time is -1"},
      {"kind='barrier'\ncrest=1\nline=[1,2,3]", "s.toml:4: line has an x with no y"},
      {"kind='weather'\nwetness=1\nduration=1e9\nstep=1e-300", "more than 100000 events"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(error_of([&] { parse_scenario("[[event]]\n" + mistake.first, "s.toml"); }),
                HasSubstr(mistake.second));
  }
  EXPECT_THAT(error_of([] { parse_scenario("version=2\n[[cue]]", "s.toml"); }), HasSubstr("newer"));
  EXPECT_THAT(error_of([] { parse_scenario("", "s.toml"); }), HasSubstr("has no events"));
}

TEST(JournalBytes, of_version_1_still_read) {
  expect_stored_events(cues_of(parse_journal(stored_journal(), "j"), "j"));
}

TEST(JournalBytes, cut_anywhere_keep_every_whole_record) {
  const Bytes whole = stored_journal();
  size_t events = 0;
  uint64_t end = kJournalHeaderBytes;
  for (size_t size = kJournalHeaderBytes; size <= whole.size(); ++size) {
    const Journal cut = parse_journal(Bytes(whole.begin(), whole.begin() + size), "j");
    ASSERT_THAT(cut.end.bytes, ::testing::AnyOf(end, size));
    ASSERT_LE(cut.events.size() - events, cut.end.bytes > end ? 1 : 0);
    events = cut.events.size();
    end = cut.end.bytes;
  }
  EXPECT_EQ(events, 12);

  Bytes unwritten = whole;
  std::fill(unwritten.end() - 20, unwritten.end(), 0);
  EXPECT_EQ(parse_journal(unwritten, "j").events.size(), 11);
}

TEST(JournalBytes, with_any_bit_flipped_are_refused) {
  Bytes bytes = stored_journal();
  for (size_t at = 0; at < bytes.size(); ++at) {
    bytes[at] ^= 1 << at % 8;
    ASSERT_THAT(error_of([&] { parse_journal(bytes, "j"); }), StartsWith("j: ")) << at;
    bytes[at] ^= 1 << at % 8;
  }
}

class EmbeddedEventCalls : public ::testing::Test {
 protected:
  std::string refusal(uf_result result) const { return result == UF_OK ? "" : uf_last_error(); }

  ScratchDir folder_;
  uf::Terrain terrain_ = uf::Terrain::open(write_valley(folder_ / "a.ufdb"));
};

TEST_F(EmbeddedEventCalls, an_event_is_seen_at_once_and_can_be_read_back) {
  const uf_hazards after = terrain_.apply(flood_to(2));
  EXPECT_EQ(depth_in(terrain_), 2);
  EXPECT_EQ(after.generation, 1);
  EXPECT_EQ(after.leaf_spacing, 4);
  EXPECT_NEAR(after.flooded_area, 512 * 32, 512 * 8);
  EXPECT_STREQ(after.state_hash, terrain_.hazards().state_hash);

  const std::array<double, 4> line{200, -100, 200, 100};
  auto dam = uf::sized<uf_event>();
  dam.kind = UF_EVENT_BARRIER;
  dam.given = UF_GIVEN_CREST;
  dam.crest = 5;
  dam.line = line.data();
  dam.line_points = 2;
  terrain_.apply(dam);
  auto read = uf::sized<uf_event>();
  ASSERT_EQ(uf_event_get(terrain_.get(), 2, &read, nullptr), UF_OK);
  EXPECT_EQ(read.crest, 5);
  EXPECT_THAT(std::vector(read.line, read.line + 2 * read.line_points),
              ElementsAre(200, -100, 200, 100));
  EXPECT_EQ(uf_event_get(terrain_.get(), 3, &read, nullptr), UF_ERR_ARGUMENT);
}

TEST_F(EmbeddedEventCalls, a_refused_event_changes_nothing) {
  uf_event event = flood_to(NAN);
  EXPECT_THAT(refusal(uf_event_apply(terrain_.get(), &event, nullptr)), HasSubstr("finite"));
  for (double* unflagged : {&event.at[0], &event.bounds[3], &event.z_range[1], &event.radius}) {
    event = flood_to(2);
    *unflagged = 5;
    EXPECT_THAT(refusal(uf_event_apply(terrain_.get(), &event, nullptr)), HasSubstr("UF_GIVEN_"));
  }
  event = flood_to(2);
  uf_hazards unsized{};
  EXPECT_THAT(refusal(uf_event_apply(terrain_.get(), &event, &unsized)), HasSubstr("struct_size"));
  event.kind = 99;
  EXPECT_THAT(refusal(uf_event_apply(terrain_.get(), &event, nullptr)), HasSubstr("kind 99"));
  EXPECT_EQ(uf_event_apply(terrain_.get(), nullptr, nullptr), UF_ERR_ARGUMENT);
  EXPECT_EQ(terrain_.generation(), 0);
}

TEST_F(EmbeddedEventCalls, a_loaded_file_advances_by_time_or_generation) {
  terrain_.load_events(folder_.write("s.toml",
                                     "[[event]]\nkind='flood'\nstage=4\nduration=4\n"
                                     "[[event]]\nkind='fire'\nat=[-900,0]\ntime=3.5\n"));
  EXPECT_EQ(terrain_.generation(), 0);
  terrain_.advance(1.5);
  EXPECT_EQ(depth_in(terrain_), 1);
  terrain_.advance_to_generation(3);
  EXPECT_EQ(depth_in(terrain_), 2);
  EXPECT_THAT(refusal(uf_events_advance_to_generation(terrain_.get(), 2)), HasSubstr("passed"));
  EXPECT_THAT(refusal(uf_events_advance_to_generation(terrain_.get(), 9)), HasSubstr("ends at"));
  EXPECT_THAT(refusal(uf_events_advance(terrain_.get(), INFINITY)),
              AllOf(HasSubstr("s.toml:5: fire"), HasSubstr("outside")));
  EXPECT_EQ(depth_in(terrain_), 3);
  terrain_.advance(INFINITY);
  EXPECT_EQ(depth_in(terrain_), 4);
}

TEST_F(EmbeddedEventCalls, threads_take_turns_and_a_forked_child_has_its_own) {
  constexpr int kEach = 200;
  const auto work = [this] {
    for (int i = 0; i < kEach; ++i) terrain_.apply(flood_to(2));
  };
  std::vector<std::jthread> workers;
  workers.emplace_back(work);
  workers.emplace_back(work);
#ifdef UNDERFOOT_SANITIZED
  // Unlike glibc's, AddressSanitizer's allocator stays locked for ever in a child if another thread
  // was in it at the fork. So only the ordinary build forks while the threads work.
  workers.clear();
#endif
  const pid_t child = ::fork();
  if (child == 0) {
    terrain_.apply(flood_to(7));
    ::_exit(depth_in(terrain_) == 7 ? 0 : 1);
  }
  workers.clear();
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(terrain_.generation(), 2 * kEach);
  EXPECT_EQ(depth_in(terrain_), 2);
}

}  // namespace
}  // namespace underfoot::testing::events_test
