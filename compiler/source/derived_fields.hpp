// Fields that a source makes from those of the sources inside it.
#pragma once

#include <tbb/concurrent_map.h>

#include <memory>
#include <vector>

#include "compiler/source/field.hpp"

namespace underfoot {

class SumOfFields final : public Field {
 public:
  SumOfFields(const Field& first, const Field& second) : first_(first), second_(second) {}

  void sample_heights(std::span<const Point> points, std::span<double> heights) const override {
    std::vector<double> more(points.size());
    first_.sample_heights(points, heights);
    second_.sample_heights(points, more);
    for (size_t k = 0; k < more.size(); ++k) heights[k] += more[k];
  }

  bool is_bilinear_on(const Lattice& lattice, int level) const override {
    return first_.is_bilinear_on(lattice, level) && second_.is_bilinear_on(lattice, level);
  }

  void visit_creases(const Box& box, const CreaseVisitor& visit) const override {
    first_.visit_creases(box, visit);
    second_.visit_creases(box, visit);
  }

 private:
  const Field &first_, &second_;
};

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
