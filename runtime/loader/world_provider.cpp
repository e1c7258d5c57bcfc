#include "runtime/loader/world_provider.hpp"

#include "format/world/world.hpp"

namespace underfoot {

namespace {

class WorldProvider final : public PageProvider {
 public:
  explicit WorldProvider(const Database& database)
      : world_(world::recipe_of(database.terrain(), database.path().string())),
        pages_(database.terrain().extent().coarsened(kPageShift)) {}

  uint32_t sheets(PageKey key) const override {
    return key.level == 0 && pages_.contains(key.i, key.j) ? 1 : 0;
  }
  void fill(PageKey key, Page& out) override { world_.generate(key, out); }
  std::vector<PageKey> all_pages_within(size_t /*slots*/) const override { return {}; }

 private:
  world::World world_;
  CellRect pages_;
};

}  // namespace

std::unique_ptr<PageProvider> world_provider(const Database& database) {
  return std::make_unique<WorldProvider>(database);
}

}  // namespace underfoot
