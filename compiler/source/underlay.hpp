// Earlier sources that change to suit the one that is laid on them.
#pragma once

#include "compiler/source/source.hpp"

namespace underfoot {

class Underlay : public Source {
 public:
  /// As sample(), given the later source's columns at the same points, which saves finding them
  /// twice.
  virtual void sample_under(std::span<const Point> points, const Columns& later,
                            Columns& out) const = 0;
};

/// As combine() in stack.hpp.
SourcePtr combine_on(std::shared_ptr<const Underlay> earlier, SourcePtr later, const Joint& joint);

}  // namespace underfoot
