// Gives each field of a page a sheet to hold its posts.
#pragma once

#include <vector>

#include "compiler/pages/draft.hpp"
#include "compiler/pages/seams.hpp"

namespace underfoot {

struct FieldSheets {
  std::vector<Sheet> sheets;  ///< At least one. Their cells are all absent.
  /// In the order in which the page's cells first use them.
  std::vector<std::pair<const Field*, uint8_t>> fields;

  uint8_t sheet_of(const Field* field) const;
};

/// Fields share a sheet if they agree at every post that both need. Throws Error if that leaves
/// more than kMaxSheets.
FieldSheets pack_fields(BuildInput input, PageKey key, const Draft& draft,
                        const Surroundings& around, Seams& seams);

}  // namespace underfoot
