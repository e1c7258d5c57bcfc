#include "compiler/pages/page_builder.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "compiler/pages/assembly.hpp"
#include "compiler/pages/limits.hpp"
#include "compiler/pages/piece_probe.hpp"

namespace underfoot {
namespace {

/// How much one cell may hold.
struct CellLimits {
  int depth;
  size_t faces;
  int pixel_depth = 0;  ///< How far down a tree the pixels of land cover may divide it.
};

/// A page that passes the format's limits is built again with the next of these.
constexpr std::array<CellLimits, 10> kCellLimits{{{32, kMaxCellFaces, 32},
                                                  {32, kMaxCellFaces, 8},
                                                  {32, kMaxCellFaces, 6},
                                                  {32, kMaxCellFaces, 3},
                                                  {32, kMaxCellFaces},
                                                  {12, 1024},
                                                  {8, 128},
                                                  {6, 32},
                                                  {3, 8},
                                                  {0, 2}}};

std::vector<ZonePart> zone_parts(const Source& source, const PageFrame& frame,
                                 const std::vector<Box>& boxes) {
  std::vector<ZonePart> parts;
  for (const Box& cells : boxes) {
    ZonePart& part = parts.emplace_back(ZonePart{cells});
    const Box reach = frame.in_metres(cells).grown(2 * kLeastCut);
    source.add_break_lines(reach, part.lines);
    source.land_cover().add_break_lines(reach, part.lines);
    source.add_faces(reach, part.faces);
  }
  return parts;
}

bool has_small_trees(const Draft& draft) {
  return std::ranges::all_of(draft.roots, [&](CutLink root) {
    return draft.size_of(root).depth <= kMaxCutDepth &&
           draft.size_of(root).pieces <= kMaxCellPieces;
  });
}

}  // namespace

struct PageBuilder::State {
  State(BuildInput its_input, const TerrainDescription& its_plan,
        std::function<FarHeights()> find_far)
      : input(its_input),
        plan(its_plan),
        index(build_zone_index(plan.zones)),
        outside(input, std::move(find_far)) {}

  BuildInput input;
  const TerrainDescription& plan;
  std::vector<ZoneNode> index;
  OutsideHeights outside;
  tbb::enumerable_thread_specific<std::optional<Seams>> seams;
};

PageBuilder::PageBuilder(BuildInput input, const TerrainDescription& plan,
                         std::function<FarHeights()> find_far) {
  if (!find_far) find_far = [input] { return sample_far_heights(input); };
  state_ = std::make_unique<State>(input, plan, std::move(find_far));
}

PageBuilder::~PageBuilder() = default;

Page PageBuilder::build(PageKey key, Misfit* misfit) const {
  const BuildInput input = state_->input;
  std::optional<Seams>& seams = state_->seams.local();
  if (!seams) seams.emplace(input, state_->plan, state_->index);
  seams->trim();
  const Surroundings around(state_->plan, state_->index, key.level, key.cells());
  const PageFrame frame(input.lattice, key);
  const std::vector<ZonePart> parts =
      zone_parts(input.source, frame, around.own_parts(key.cells()));
  HeldHeights stored(key, frame, around, *seams);
  std::optional<int> failed_without_pixels;
  for (const CellLimits limits : kCellLimits) {
    if (limits.depth == failed_without_pixels) continue;
    const Draft draft = cut_cells(input, frame, stored, parts, limits.depth, limits.pixel_depth);
    if (!draft.has_cut_pixels) failed_without_pixels = limits.depth;
    if (!has_small_trees(draft)) continue;
    const FieldSheets sheets = pack_fields(input, key, draft, around, *seams);
    Page page = assemble_page(key, input.lattice, draft, sheets,
                              list_faces(input, frame, parts, limits.faces));
    if (page.cuts.bytes() > kMaxCutBytes) continue;
    state_->outside.fill(draft, page);
    check_cell_spans(input, page);
    if (misfit != nullptr) {
      misfit->resampling.merge(measure_resampling(input, key, around, parts, draft, sheets));
      add_inexact_cells(page, frame, *misfit);
      for (const Point cell : draft.cells_short_of_pixels)
        misfit->add_coarse_cover(frame.spacing() * frame.spacing(), frame.in_metres(cell));
    }
    return page;
  }
  refuse_crowded_cell(input, frame.in_metres(Point{}));
}

}  // namespace underfoot
