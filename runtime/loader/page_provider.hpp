// Where pages come from.
#pragma once

#include <memory>
#include <vector>

#include "format/database.hpp"

namespace underfoot {

/// Used by one thread at a time.
class PageProvider {
 public:
  virtual ~PageProvider() = default;

  /// How many slots the page takes, or 0 if there is no such page. Any key may be asked about.
  virtual uint32_t slots(PageKey key) const = 0;
  /// Fills a page that exists. Throws Error if it cannot.
  virtual void fill(PageKey key, Page& out) = 0;
  /// Every page, if they fit in that many slots together; else none.
  virtual std::vector<PageKey> all_pages_within(size_t slots) const = 0;
};

/// The provider for a database, which must outlive it. Throws Error if an endless world's recipe is
/// damaged or of an unknown version.
std::unique_ptr<PageProvider> provider_for(const Database& database);

}  // namespace underfoot
