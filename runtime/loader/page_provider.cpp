#include "runtime/loader/page_provider.hpp"

#include "format/world/world.hpp"
#include "shm/slot_writer.hpp"

namespace underfoot {

namespace {

class FileProvider final : public PageProvider {
 public:
  explicit FileProvider(const Database& database) : database_(database) {}

  uint32_t slots(PageKey key) const override {
    const PageEntry* entry = database_.find_page(key);
    return entry == nullptr ? 0 : slots_of(*entry);
  }

  void fill(PageKey key, Page& out) override {
    database_.read_page(*database_.find_page(key), out);
  }

  std::vector<PageKey> all_pages_within(size_t slots) const override {
    std::vector<PageKey> keys;
    for (const PageEntry& entry : database_.pages()) {
      if (slots_of(entry) > slots) return {};
      slots -= slots_of(entry);
      keys.push_back(PageKey::unpack(entry.key));
    }
    return keys;
  }

 private:
  uint32_t slots_of(const PageEntry& entry) const {
    return slots_for(entry.sheets, database_.cuts_of(entry).bytes);
  }

  const Database& database_;
};

/// Generates the pages of an endless world as they are wanted.
class WorldProvider final : public PageProvider {
 public:
  explicit WorldProvider(const Database& database)
      : world_(world::recipe_of(database.terrain(), database.path().string())),
        pages_(database.terrain().extent().coarsened(kPageShift)) {}

  uint32_t slots(PageKey key) const override {
    return key.level == 0 && pages_.contains(key.i, key.j) ? 1 : 0;
  }
  void fill(PageKey key, Page& out) override { world_.generate(key, out); }
  std::vector<PageKey> all_pages_within(size_t /*slots*/) const override { return {}; }

 private:
  world::World world_;
  CellRect pages_;
};

}  // namespace

std::unique_ptr<PageProvider> provider_for(const Database& database) {
  if (database.terrain().endless()) return std::make_unique<WorldProvider>(database);
  return std::make_unique<FileProvider>(database);
}

}  // namespace underfoot
