// Fields that a source makes from those of the sources inside it.
#pragma once

#include <tbb/concurrent_map.h>

#include <memory>

#include "compiler/source/field.hpp"

namespace underfoot {

/// Makes one field for each key, because fields are told apart by their addresses. Thread-safe.
template <class Key, class Derived>
class DerivedFields {
 public:
  template <class... Arguments>
  const Field* find(const Key& key, const Arguments&... arguments) const {
    auto found = fields_.find(key);
    if (found == fields_.end())
      found = fields_.emplace(key, std::make_unique<Derived>(arguments...)).first;
    return found->second.get();
  }

 private:
  mutable tbb::concurrent_map<Key, std::unique_ptr<Derived>> fields_;
};

}  // namespace underfoot
