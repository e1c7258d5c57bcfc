#include "compiler/plan/cell_judge.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace underfoot {

double allowed_error(double tolerance, double spacing) {
  // The tenth that is held back is for the blend and for what falls between the samples.
  return 0.9 * tolerance - std::ldexp(kHeightUnit, rounding_shift(spacing) - 1);
}

CellJudge::CellJudge(BuildInput input, std::span<const Refinement> refinements)
    : input_(input), refinements_(refinements), model_(input, finest_spacing(input, refinements)) {}

// A cell is refined if it is off by more than 90 % of the tolerance, or 81 % for a source that lies
// off the lattice, less what the rounding of its posts may add.
uint64_t CellJudge::cells_to_refine(int level, const CellBlock& block, RoughMap& rough) {
  const Box box = input_.lattice.box(level, block.rect());
  const double spacing = input_.lattice.spacing(level);
  // Sources that have the same tolerance, and may or may not be finer, are measured together.
  std::map<std::tuple<bool, double, bool>, std::vector<uint32_t>> groups;
  for (uint32_t id = 0; id < refinements_.size(); ++id) {
    const Refinement& own = refinements_[id];
    if (own.scanned && own.source->bounds().touches(box))
      groups[{level <= own.finest, own.tolerance, own.pixel_level.has_value()}].push_back(id);
  }
  uint64_t finer = 0;
  for (const auto& [group, sources] : groups) {
    const bool is_finest = std::get<0>(group), is_on_lattice = std::get<2>(group);
    const double tolerance = std::get<1>(group);
    // Off the lattice, an error peaks where a source's crease crosses a cell's border, and no
    // sample lies there.
    const double limit = allowed_error((is_on_lattice ? 1 : 0.9) * tolerance, spacing);
    const CellBlock open{block.i, block.j, block.mask & ~finer};
    const auto& errors = model_.measure(level, open, is_finest ? INFINITY : limit, sources);
    for_each_bit(open.mask, [&](int bit) {
      const CellError& error = errors[bit];
      if (!is_finest && error.height > limit) finer |= uint64_t{1} << bit;
      if (is_finest && error.height > tolerance)
        rough.add(error.at, error.height, spacing * spacing);
    });
  }
  return finer;
}

}  // namespace underfoot
