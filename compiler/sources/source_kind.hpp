// The kinds of source: how each is recognised, and which layout keys it takes.
#pragma once

#include <string>
#include <vector>

#include "compiler/layout/layout.hpp"

namespace underfoot {

struct SourceKind {
  std::string name;               ///< For messages, such as "mesh".
  std::vector<std::string> keys;  ///< Those that it takes beyond the ones that every source does.
  Combine combine;                ///< Unless the layout says otherwise.
  bool (*matches)(const SourceSpec&);

  bool takes(const std::string& key) const;
};

/// Opens no file. Whatever is nothing else is a raster.
const SourceKind& kind_of(const SourceSpec& spec);

/// Every key that some kind takes.
const std::vector<std::string>& source_keys();

}  // namespace underfoot
