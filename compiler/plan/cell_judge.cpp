#include "compiler/plan/cell_judge.hpp"

#include <algorithm>
#include <cmath>

#include "format/page.hpp"

namespace underfoot {
namespace {

double finest_spacing(BuildInput input, std::span<const Refinement> refinements) {
  int level = kMaxLevel;
  for (const Refinement& limits : refinements) level = std::min(level, limits.for_error);
  return input.lattice.spacing(level);
}

void widen(std::optional<Refinement>& limits, const Refinement& other) {
  if (!limits) limits = other;
  limits->for_error = std::min(limits->for_error, other.for_error);
  limits->for_step = std::min(limits->for_step, other.for_step);
  limits->for_material = std::min(limits->for_material, other.for_material);
}

}  // namespace

double allowed_error(double tolerance, double spacing) {
  // The tenth that is held back is for the blend and for what falls between the samples.
  return 0.9 * tolerance - std::ldexp(kHeightUnit, rounding_shift(spacing) - 1);
}

CellJudge::CellJudge(BuildInput input, std::span<const Refinement> refinements, double tolerance)
    : input_(input),
      refinements_(refinements),
      tolerance_(tolerance),
      model_(input, finest_spacing(input, refinements)),
      finder_(input.source, least_step(tolerance)) {}

uint64_t CellJudge::cells_to_refine(int level, const CellBlock& block, StepMap& steps) {
  const Box box = input_.lattice.box(level, block.rect());
  near_.clear();
  for (size_t s = 0; s < refinements_.size(); ++s) {
    if (refinements_[s].source->bounds().touches(box)) near_.push_back(s);
  }
  const auto scanned = [&](size_t s) { return refinements_[s].scanned; };
  if (std::none_of(near_.begin(), near_.end(), scanned) || is_exact(level)) return 0;

  const double limit = allowed_error(tolerance_, input_.lattice.spacing(level));
  const auto& errors = model_.measure(level, block, limit);
  const auto is_wrong = [&](int bit) { return errors[bit].edge || errors[bit].height > limit; };
  CellBlock suspects{block.i, block.j};
  for_each_bit(block.mask, [&](int bit) {
    if (is_wrong(bit) || errors[bit].mixes_materials) suspects.mask |= uint64_t{1} << bit;
  });
  if (suspects.mask == 0) return 0;

  const Limits limits = limits_of(level, suspects, errors);
  uint64_t finer = 0;
  for_each_bit(suspects.mask, [&](int bit) {
    if (!limits[bit]) return;
    if ((errors[bit].mixes_materials && level > limits[bit]->for_material) ||
        (is_wrong(bit) &&
         refine_or_report(level, block.cell(bit), errors[bit], *limits[bit], steps))) {
      finer |= uint64_t{1} << bit;
    }
  });
  return finer;
}

bool CellJudge::is_exact(int level) const {
  return input_.settings.surface == SurfaceKind::linear && near_.size() == 1 &&
         level <= refinements_[near_[0]].pixel_level.value_or(INT32_MIN);
}

/// A cell may be as fine as any scanned source in it allows.
CellJudge::Limits CellJudge::limits_of(int level, const CellBlock& suspects,
                                       std::span<const CellError, 64> errors) {
  Limits limits;
  if (near_.size() == 1) {
    limits.fill(refinements_[near_[0]]);
    return limits;
  }
  constexpr size_t kProbes = 10;
  const int apron = apron_of(input_.settings.surface);
  points_.clear();
  for_each_bit(suspects.mask, [&](int bit) {
    const CellRect cell = suspects.cell(bit);
    points_.push_back(errors[bit].at);
    for (int k = 0; k < 9; ++k) {
      const int x = k % 3 - 1, y = k / 3 - 1;
      points_.push_back(input_.lattice.post(level, cell.x0 + 0.5 + x * (0.5 + apron),
                                            cell.y0 + 0.5 + y * (0.5 + apron)));
    }
  });
  for (const size_t s : near_) {
    if (!refinements_[s].scanned) continue;
    const Source& source = *refinements_[s].source;
    source.sample(points_, columns_);
    size_t first = 0;
    std::vector<Point> landmarks;
    for_each_bit(suspects.mask, [&](int bit) {
      bool present = false;
      for (size_t k = 0; k < kProbes; ++k) present |= !columns_[first + k].empty();
      first += kProbes;
      if (!present) {
        landmarks.clear();
        source.add_landmarks(input_.lattice.box(level, suspects.cell(bit)), 4, landmarks);
      }
      if (present || !landmarks.empty()) widen(limits[bit], refinements_[s]);
    });
  }
  return limits;
}

bool CellJudge::refine_or_report(int level, const CellRect& cell, const CellError& error,
                                 const Refinement& limits, StepMap& steps) {
  if (level > limits.for_step) return true;
  const double spacing = input_.lattice.spacing(level);
  std::optional<Step> step = error.edge;
  const Point centre = input_.lattice.post(level, cell.x0 + 0.5, cell.y0 + 0.5);
  const auto step_within = [&](int cell_level) {
    return finder_.find(error.at,
                        support_of(input_.lattice, input_.settings.surface, cell_level, centre));
  };
  if (!step) step = step_within(level);
  if (!step && level < limits.for_step) step = step_within(limits.for_step);
  if (step) {
    // A finer zone that happens to lie over a step finds it a second time.
    if (level == limits.for_step) steps.add(*step, spacing * spacing);
    return false;
  }
  if (level > limits.for_error) return true;
  if (error.height > tolerance_) {
    steps.add({StepKind::rough, error.at, error.height}, spacing * spacing);
  }
  return false;
}

}  // namespace underfoot
