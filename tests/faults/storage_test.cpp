// Disks that are slow, failing or full, and files that are damaged or changed while they are
// served.

#include <sys/resource.h>

#include <cstring>
#include <fstream>

#include "base/error.hpp"
#include "format/file_layout.hpp"
#include "tests/faults/fault_test.hpp"
#include "tests/support/errors.hpp"

namespace underfoot::testing::storage_test {
namespace {

namespace fs = std::filesystem;

/// Runs a function before each read.
class TroubledDisk final : public PageProvider {
 public:
  TroubledDisk(std::unique_ptr<PageProvider> disk, std::function<void(PageKey)> trouble)
      : disk_(std::move(disk)), trouble_(std::move(trouble)) {}

  uint32_t slots(PageKey key) const override { return disk_->slots(key); }
  void fill(PageKey key, Page& out) override {
    trouble_(key);
    disk_->fill(key, out);
  }
  std::vector<PageKey> all_pages_within(size_t slots) const override {
    return disk_->all_pages_within(slots);
  }

 private:
  std::unique_ptr<PageProvider> disk_;
  std::function<void(PageKey)> trouble_;
};

/// In place, as a failing disk would.
void flip_bit(const fs::path& path, uint64_t offset) {
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  const int byte = file.seekg(static_cast<std::streamoff>(offset)).get();
  file.seekp(static_cast<std::streamoff>(offset)).put(static_cast<char>(byte ^ 0x10));
}

class DiskFault : public FaultTest {
 protected:
  ServiceOptions service_with(const std::function<void(PageKey)>& trouble) const {
    ServiceOptions options = service();
    options.wrap_provider = [trouble](std::unique_ptr<PageProvider> disk) {
      return std::make_unique<TroubledDisk>(std::move(disk), trouble);
    };
    return options;
  }

  /// Asks for every page in turn. Returns how many were damaged; the others must be exact.
  size_t count_damaged_pages(const uf::Terrain& terrain) const {
    uf::Cursor cursor = terrain.cursor();
    size_t damaged = 0;
    for (const Point at : site.page_centres()) {
      const uf_result code = refusal_from([&] { cursor.wait(at.x, at.y, 0, kLongEnough); }).code;
      EXPECT_THAT(code, ::testing::AnyOf(UF_OK, UF_ERR_BAD_PAGE));
      EXPECT_EQ(site.check(cursor, at), code == UF_OK);
      damaged += code == UF_OK ? 0 : 1;
    }
    return damaged;
  }
};

/// The whole of this site fits in memory.
class FileFault : public FaultTest {
 protected:
  FileFault() : FaultTest({.pages_across = 4}) {}

  std::vector<PartEntry> parts() const {
    const std::string bytes = read_file(file);
    FileHeader header{};
    std::memcpy(&header, bytes.data(), sizeof header);
    std::vector<PartEntry> parts(header.part_count);
    std::memcpy(parts.data(), &bytes[header.directory_offset], parts.size() * sizeof(PartEntry));
    parts.push_back({{'h', 'e', 'a', 'd'}, 0, 0, sizeof header, 0});
    parts.push_back({{'d', 'i', 'r', ' '},
                     0,
                     header.directory_offset,
                     header.file_bytes - header.directory_offset,
                     0});
    return parts;
  }

  /// A raster whose database takes about 100 KB.
  fs::path write_noisy_raster() const {
    std::string text = "ncols 257\nnrows 257\nxllcorner 0\nyllcorner 0\ncellsize 1\n";
    std::mt19937 random(6);
    for (int post = 0; post < 257 * 257; ++post) text += std::to_string(random() % 999) + "e-3\n";
    return scratch.write("noise.asc", text);
  }
};

TEST_F(DiskFault, a_slow_disk_makes_answers_coarse_and_counts_the_late_pages) {
  LoaderProcess loader(service_with([](PageKey) { ::usleep(5000); }));
  Driver driver(site, name);
  driver.await_loading();
  driver.await_answers();
  const uf::Terrain terrain = attach();
  await("lag", [&] { return terrain.health().loader_lag_s > 0.05; });
  EXPECT_GT(terrain.health().pages_late, 0);
  EXPECT_EQ(driver.finish(), 0);
  await("the lag to pass", [&] { return terrain.health().loader_lag_s == 0; });
}

TEST_F(DiskFault, a_read_that_hangs_stops_no_client_and_health_shows_the_wait) {
  auto& hung = shared_with_children<std::atomic<bool>>();
  LoaderProcess loader(service_with([&](PageKey) { await("the disk", [&] { return !hung; }); }));
  Driver driver(site, name);
  driver.await_loading();

  hung = true;
  const uf::Terrain terrain = attach();
  await("silence and lag", [&] {
    const uf_health health = terrain.health();
    return health.loader_silence_s > 0.1 && health.loader_lag_s > 0.1 && health.pages_waiting > 0;
  });
  EXPECT_TRUE(terrain.health().loader_alive);
  driver.await_answers();

  hung = false;
  driver.await_loading();
  EXPECT_EQ(driver.finish(), 0);
}

TEST_F(DiskFault, a_read_error_makes_its_page_coarse_until_the_disk_recovers) {
  auto& failing = shared_with_children<std::atomic<bool>>();
  failing = true;
  LoaderProcess loader(service_with([&](PageKey key) {
    if (failing && key == PageKey{0, 5, 9}) throw Error(Fault::io, "Input/output error");
  }));
  const uf::Terrain terrain = attach();
  EXPECT_EQ(count_damaged_pages(terrain), 1);
  EXPECT_EQ(terrain.health().pages_bad, 1);

  uf::Cursor cursor = terrain.cursor();
  EXPECT_FALSE(site.check(cursor, Site::centre_of_page(5, 9)));
  EXPECT_EQ(cursor.counters().coarse, cursor.counters().queries);
  failing = false;
  site.await_exact(cursor, Site::centre_of_page(5, 9));
  await("the count to clear", [&] { return terrain.health().pages_bad == 0; });
}

TEST_F(DiskFault, replacing_or_deleting_the_file_does_not_disturb_its_server) {
  const Served server = serve();
  Driver driver(site, name);
  Site{.lift = 100}.write(file);
  driver.await_loading();
  fs::remove(file);
  driver.await_loading();
  EXPECT_EQ(driver.finish(), 0);
  EXPECT_EQ(count_damaged_pages(attach()), 0);
}

TEST_F(DiskFault, a_file_cut_short_under_its_server_gives_coarse_answers_where_it_is_missing) {
  Served server = serve();
  const Database whole(file);
  const size_t kept = whole.pages().size() / 2;
  fs::resize_file(file, whole.pages()[kept].offset + 1);
  const uf::Terrain terrain = attach();
  EXPECT_EQ(count_damaged_pages(terrain), whole.pages().size() - kept);
  EXPECT_EQ(terrain.health().pages_bad, whole.pages().size() - kept);

  const Finished end = server.process().stop(SIGTERM);
  EXPECT_EQ(end.status, 0);
  EXPECT_THAT(end.err, AllOf(HasSubstr("cut short"), HasSubstr("only counted")));
}

TEST_F(DiskFault, other_content_copied_over_the_served_file_is_never_served) {
  const fs::path other = scratch / "other.ufdb";
  Site{.lift = 100}.write(other);
  const Served server = serve();
  Driver driver(site, name);
  driver.await_loading();
  std::ofstream(file, std::ios::binary) << read_file(other);

  const uf::Terrain terrain = attach();
  await("bad pages", [&] { return terrain.health().pages_bad > 100; });
  driver.await_answers();
  EXPECT_EQ(driver.finish(), 0);
}

TEST_F(FileFault, a_flipped_bit_in_any_part_but_the_pages_is_refused_before_anything_is_served) {
  for (const PartEntry& part : parts()) {
    if (part.tag == kPagesPart) continue;
    SCOPED_TRACE(std::string(part.tag.data(), part.tag.size()));
    flip_bit(file, part.offset + part.bytes / 2);
    const auto names_the_damage = AllOf(HasSubstr(file.string()), HasSubstr("damaged"));
    EXPECT_THAT(refusal_of(serve_arguments()), names_the_damage);
    EXPECT_THAT(segments_of(name), IsEmpty());
    const Refusal refusal = refusal_from([&] { uf::Terrain::open(file); });
    EXPECT_EQ(refusal.code, UF_ERR_FORMAT);
    EXPECT_THAT(refusal.message, names_the_damage);
    flip_bit(file, part.offset + part.bytes / 2);
  }
}

TEST_F(FileFault, a_flipped_bit_in_a_page_is_reported_and_only_that_page_is_coarse) {
  const PageEntry page = *Database(file).find_page({0, 1, 2});
  flip_bit(file, page.offset + page.bytes / 2);
  const size_t sound_pages = site.page_centres().size() - 1;

  Served server = serve();
  EXPECT_THAT(server.process().errors(), AllOf(HasSubstr("page (1, 2)"), HasSubstr("checksum")));
  auto real_time = uf::sized<uf_options>();
  real_time.mode = UF_MODE_REALTIME;
  for (const uf::Terrain& terrain :
       {attach(), uf::Terrain::open(file), uf::Terrain::open(file, real_time)}) {
    EXPECT_EQ(site.exact_pages(terrain).size(), sound_pages);
    EXPECT_EQ(terrain.health().pages_bad, 1);
    EXPECT_FALSE(terrain.health().all_resident);
  }
  const Finished query = run_underfoot({"query", "--attach", name, "96", "160"});
  EXPECT_EQ(csv_rows(query.out).at(1).back(), "coarse");

  flip_bit(file, page.offset + page.bytes / 2);
  const uf::Terrain terrain = attach();
  await("the mended page", [&] { return terrain.health().all_resident != 0; });
  EXPECT_EQ(site.exact_pages(terrain).size(), sound_pages + 1);
}

TEST_F(FileFault, every_truncation_is_refused_by_the_loader_and_the_library) {
  Site{.pages_across = 1}.write(file);
  std::vector<uint64_t> for_the_program{0, 3};
  for (const PartEntry& part : parts()) for_the_program.push_back(part.offset + part.bytes - 1);
  for (uint64_t size = fs::file_size(file); size-- > 0 && !HasFailure();) {
    fs::resize_file(file, size);
    const char* cause = size == 0 ? "empty" : "truncated";
    uf_terrain* terrain = nullptr;
    EXPECT_EQ(uf_open(file.c_str(), nullptr, &terrain), UF_ERR_FORMAT) << size;
    EXPECT_THAT(error_of([&] { const Service refused(service()); }), HasSubstr(cause)) << size;
    if (std::count(for_the_program.begin(), for_the_program.end(), size) != 0) {
      EXPECT_THAT(refusal_of(serve_arguments()), HasSubstr(cause)) << size;
    }
  }
  EXPECT_THAT(segments_of(name), IsEmpty());
}

TEST_F(FileFault, a_full_disk_fails_a_compile_and_keeps_the_old_database) {
  const fs::path raster = write_noisy_raster(), disk = scratch / "disk";
  fs::create_directory(disk);
  Site{.pages_across = 1}.write(file);
  Child container([&] {
    mount_private_tmpfs(disk, "64k");
    fs::copy_file(file, disk / "site.ufdb");
    EXPECT_THAT(refusal_of({"compile", raster, "-o", disk / "site.ufdb"}),
                AllOf(HasSubstr("No space left"), HasSubstr("free some space")));
    EXPECT_TRUE(read_file(disk / "site.ufdb") == read_file(file));
    EXPECT_EQ(std::distance(fs::directory_iterator(disk), {}), 1);
  });
  EXPECT_PASSES_OR_SKIP(container, "a mount namespace");
}

TEST_F(FileFault, a_limit_on_file_size_fails_a_compile_with_a_message_and_no_signal) {
  const fs::path raster = write_noisy_raster();
  const std::string before = read_file(file);
  Child limited([&] {
    const rlimit limit{32 << 10, 32 << 10};
    need(::setrlimit(RLIMIT_FSIZE, &limit) == 0);
    EXPECT_THAT(refusal_of({"compile", raster, "-o", file}), HasSubstr("File too large"));
  });
  EXPECT_PASSES_OR_SKIP(limited, "a limit on file size");
  EXPECT_TRUE(read_file(file) == before);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 2);
}

}  // namespace
}  // namespace underfoot::testing::storage_test
