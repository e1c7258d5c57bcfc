// The .ufdb file: what is written is read, and any damage is refused with its place.
#include "format/database.hpp"

#include <gmock/gmock.h>

#include <cstring>

#include "format/file_layout.hpp"
#include "tests/support/analytic_database.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace underfoot::testing::database_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class DatabaseFile : public ::testing::Test {
 protected:
  void SetUp() override {
    written = write_database(path, terrain);
    bytes = read_file(path);
  }

  /// The error from opening these bytes and reading every page.
  std::string error_reading(const std::string& content) const {
    const auto file = dir.write("changed.ufdb", content);
    return error_of([&] {
      const Database database(file);
      Page page;
      for (const PageEntry& entry : database.pages()) database.read_page(entry, page);
    });
  }

  /// The file with a changed header or one more part, and its checksums made good.
  std::string reframed(uint32_t version, const std::vector<PartEntry>& more) const {
    FileHeader header{};
    std::memcpy(&header, bytes.data(), sizeof header);
    std::string content = bytes;
    for (const PartEntry& part : more)
      content.append(reinterpret_cast<const char*>(&part), sizeof part);
    header.version = version;
    header.part_count += more.size();
    header.file_bytes = content.size();
    header.content_hash = content_hash_of(&content[header.directory_offset],
                                          content.size() - header.directory_offset);
    header.checksum = checksum_of(&header, offsetof(FileHeader, checksum));
    std::memcpy(content.data(), &header, sizeof header);
    return content;
  }

  ScratchDir dir;
  std::filesystem::path path = dir / "site.ufdb";
  AnalyticTerrain terrain{{{{-8, 0, 40, 30}, -1}, {{40, 0, 100, 30}, 1}},
                          {{[](double x, double y) { return 0.25 * x - 0.5 * y; }}}};
  WrittenDatabase written;
  std::string bytes;
};

TEST_F(DatabaseFile, gives_back_what_was_written) {
  const Database database(path);
  EXPECT_EQ(database.content_hash(), written.content_hash);
  EXPECT_EQ(database.file_bytes(), bytes.size());
  ASSERT_EQ(database.terrain().zones.size(), 2U);
  EXPECT_THAT(database.terrain().zones[0].neighbours[kRight], ::testing::ElementsAre(1));
  EXPECT_EQ(database.terrain().bounds().xmin, -8);
  EXPECT_EQ(database.terrain().bounds().xmax, 100);
  EXPECT_EQ(database.terrain().materials[3].friction, analytic_friction(3));
  ASSERT_EQ(database.pages().size(), 4U);
  EXPECT_EQ(database.find_page({0, 0, 0}), nullptr);
  Page page;
  database.read_page(*database.find_page({-1, -1, 0}), page);
  EXPECT_EQ(page.sheets.at(0).post(60, 8) * kHeightUnit, 0.25 * -2 - 0.5 * 4);
}

TEST_F(DatabaseFile, refuses_every_truncation_and_a_trailing_byte) {
  EXPECT_THAT(error_reading(""), HasSubstr("empty"));
  for (size_t length = 1; length < bytes.size(); ++length) {
    ASSERT_THAT(error_reading(bytes.substr(0, length)),
                AllOf(HasSubstr("changed.ufdb"), HasSubstr("truncated")));
  }
  EXPECT_THAT(error_reading(bytes + "\n"), HasSubstr("too long"));
}

TEST_F(DatabaseFile, notices_a_flipped_bit_in_every_byte) {
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string flipped = bytes;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << at % 8));
    ASSERT_THAT(error_reading(flipped), HasSubstr(at < 4 ? "not an Underfoot" : "damaged")) << at;
  }
}

TEST_F(DatabaseFile, skips_an_unknown_optional_part_and_refuses_a_required_one) {
  PartEntry part{{'N', 'E', 'X', 'T'}, 0, 64, 0, 0};
  EXPECT_EQ(error_reading(reframed(kFormatVersion, {part})), "no error");
  part.flags = PartEntry::kRequired;
  EXPECT_THAT(error_reading(reframed(kFormatVersion, {part})), HasSubstr("newer Underfoot"));
}

TEST_F(DatabaseFile, names_both_versions_when_the_file_is_newer) {
  EXPECT_THAT(error_reading(reframed(7, {})),
              AllOf(HasSubstr("version 7"), HasSubstr("version 1")));
}

TEST_F(DatabaseFile, refuses_what_is_not_a_database) {
  EXPECT_THAT(error_reading("II*, a TIFF"), HasSubstr("not an Underfoot database"));
  EXPECT_THAT(error_of([&] { Database{dir / "none"}; }), HasSubstr("No such file"));
  EXPECT_THAT(error_of([&] { Database{dir.path()}; }), HasSubstr("not an ordinary file"));
}

TEST_F(DatabaseFile, refuses_adjacency_that_does_not_match_the_zones) {
  TerrainDescription wrong = describe(terrain);
  wrong.zones[0].neighbours[kTop] = {1};
  DatabaseWriter writer(path, wrong);
  add_analytic_pages(writer, terrain, wrong);
  writer.commit();
  EXPECT_THAT(error_of([&] { Database{path}; }), HasSubstr("adjacency"));
}

TEST_F(DatabaseFile, an_unfinished_writer_leaves_the_old_file_and_nothing_else) {
  {
    DatabaseWriter writer(path, describe(terrain));
    EXPECT_THAT(error_of([&] { writer.commit(); }), HasSubstr("never built"));
  }
  EXPECT_EQ(read_file(path), bytes);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir.path()), {}), 1);
}

TEST_F(DatabaseFile, an_open_database_outlives_the_replacement_of_its_file) {
  const Database database(path);
  terrain.sheets[0].height = [](double, double) { return 99; };
  EXPECT_NE(write_database(path, terrain).content_hash, database.content_hash());
  Page page;
  database.read_page(*database.find_page({1, 0, 0}), page);
  EXPECT_EQ(page.sheets.at(0).post(30, 0) * kHeightUnit, 15);
}

}  // namespace
}  // namespace underfoot::testing::database_test
