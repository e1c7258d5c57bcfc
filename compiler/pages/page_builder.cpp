#include "compiler/pages/page_builder.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "compiler/pages/limits.hpp"
#include "compiler/pages/outside.hpp"
#include "compiler/pages/seams.hpp"
#include "compiler/pages/sheets.hpp"

namespace underfoot {
namespace {

uint16_t cell_of(const Surface& surface, uint16_t land_cover) {
  return (surface.material == kNoMaterial ? land_cover : surface.material) | surface.flags;
}

/// True if every column has one surface, all of one kind, and none of them made up.
bool is_plain(Columns& columns) {
  const std::span<const Surface> all = columns.all();
  if (all.size() != columns.size()) return false;
  return (all[0].flags & cell::kFilled) == 0 &&
         std::all_of(all.begin(), all.end(), [&](const Surface& surface) {
           return surface.flags == all[0].flags && surface.material == all[0].material;
         });
}

/// The making of one page.
class PageJob {
 public:
  PageJob(BuildInput input, PageKey key, const Surroundings& around, Seams& seams)
      : input_(input),
        key_(key),
        corner_(key.cells()),
        around_(around),
        seams_(seams),
        wanted_(around.own_cells(corner_)) {}

  /// The short way, for a height field with no rim and no finer zone: only posts are sampled. It
  /// gives them the same heights as the long way does. Returns no sheet where it does not apply.
  std::vector<Sheet> plain_sheet(Columns& columns) {
    const int apron = around_.apron();
    const Box box = input_.lattice.box(key_.level, widened(wanted_.rect(), apron, apron));
    if (around_.has_finer_zones() || !input_.source.is_height_field(box)) return {};
    const Mask posts = widened(wanted_, apron, 1 + apron);
    const std::vector<Point> places = places_of(input_.lattice, key_.level, posts);
    input_.source.sample(places, columns);
    if (!is_plain(columns)) return {};

    std::vector<Sheet> sheets(1);
    sheets[0].clear();
    if (!set_plain_posts(posts, places, columns.all(), sheets[0])) return {};
    set_plain_cells(columns.all()[0], sheets[0]);
    return sheets;
  }

  std::vector<Sheet> any_sheets(const OutsideHeights& outside_heights) {
    const NodeGraph graph = seams_.settled_graph(around_, wanted_);
    const std::vector<uint16_t> cover = land_cover(graph);
    std::vector<PageFacet> facets, outside;
    facets.reserve(graph.cells.surfaces.size());
    size_t next = 0;
    for_each_in(wanted_, [&](int32_t i, int32_t j) {
      const SampledColumn& sampled = graph.cells.grid(i, j);
      const auto x = static_cast<uint8_t>(i - corner_.x0), y = static_cast<uint8_t>(j - corner_.y0);
      const uint16_t material = cover[next++];
      if (sampled.count == 0) outside.push_back({0, x, y, uint16_t(material | cell::kOutside)});
      for (uint32_t facet = sampled.first; facet < sampled.first + sampled.count; ++facet) {
        facets.push_back({facet, x, y, cell_of(graph.cells.surfaces[facet], material)});
      }
    });

    std::vector<Sheet> sheets = pack_sheets(graph, facets);
    if (sheets.size() > kMaxSheets) refuse_left_over(graph, sheets.back());
    if (!outside.empty()) outside_heights.fill(key_, graph, sheets[0]);
    for (const PageFacet& empty : outside) sheets[0].cell(empty.i, empty.j) = empty.cell;
    return sheets;
  }

 private:
  /// Names a cell of the sheet that is one too many.
  [[noreturn]] void refuse_left_over(const NodeGraph& graph, const Sheet& sheet) const {
    const CellRect cells = present_cells(sheet);
    int i = cells.x0;
    while (!sheet.has(i, cells.y0)) ++i;
    refuse_sheets(input_, graph.cells.grid(corner_.x0 + i, corner_.y0 + cells.y0).at,
                  sheet.post(i, cells.y0) * kHeightUnit);
  }

  /// Returns false if a post needs several heights.
  bool set_plain_posts(const Mask& posts, const std::vector<Point>& places,
                       std::span<const Surface> surfaces, Sheet& sheet) {
    const Grid<Tie> ties = around_.ties(posts.rect());
    const Grid<int8_t> levels =
        around_.coarser_levels(widened(posts.rect(), 1 + around_.apron(), around_.apron()));
    bool single = true;
    const Rounding rounding(input_.lattice.spacing(key_.level));
    size_t next = 0;
    for_each_in(posts, [&](int32_t i, int32_t j) {
      const size_t k = next++;
      const double z = surfaces[k].z;
      check_height(input_, places[k], z);
      int32_t& post = sheet.post(i - corner_.x0, j - corner_.y0);
      post = rounding.units(z);
      if (ties(i, j).level == Tie::kFree) return;
      const auto tied =
          seams_.tied_height(key_.level, {i, j, z, {places[k], surfaces[k]}}, ties(i, j), levels);
      if (tied) post = to_height_units(*tied);
      single = single && tied;
    });
    return single;
  }

  void set_plain_cells(const Surface& surface, Sheet& sheet) const {
    std::vector<Point> centres;
    if (surface.material == kNoMaterial) {
      centres = places_of(input_.lattice, key_.level, wanted_, 0.5);
    }
    std::vector<uint16_t> cover(wanted_.rect().area());
    if (!centres.empty())
      input_.source.land_cover().sample(centres, {cover.data(), centres.size()});
    size_t next = 0;
    for_each_in(wanted_, [&](int32_t i, int32_t j) {
      sheet.cell(i - corner_.x0, j - corner_.y0) = cell_of(surface, cover[next++]);
    });
  }

  /// For each wanted cell; sampled only if one of them needs it.
  std::vector<uint16_t> land_cover(const NodeGraph& graph) const {
    std::vector<Point> probes;
    probes.reserve(wanted_.rect().area());
    bool needed = std::any_of(graph.cells.surfaces.begin(), graph.cells.surfaces.end(),
                              [](const Surface& s) { return s.material == kNoMaterial; });
    for_each_in(wanted_, [&](int32_t i, int32_t j) {
      probes.push_back(graph.cells.grid(i, j).at);
      needed = needed || graph.cells.grid(i, j).count == 0;
    });
    std::vector<uint16_t> cover(probes.size());
    if (needed) input_.source.land_cover().sample(probes, cover);
    return cover;
  }

  BuildInput input_;
  PageKey key_;
  CellRect corner_;
  const Surroundings& around_;
  Seams& seams_;
  Mask wanted_;
};

/// What one call of build() works with, and leaves for the next.
struct Workspace {
  std::optional<Seams> seams;
  Columns columns;
};

}  // namespace

struct PageBuilder::State {
  State(BuildInput its_input, const TerrainDescription& its_plan)
      : input(its_input), plan(its_plan), index(build_zone_index(plan.zones)), outside(input) {}

  BuildInput input;
  const TerrainDescription& plan;
  std::vector<ZoneNode> index;
  OutsideHeights outside;
  tbb::enumerable_thread_specific<Workspace> workspaces;
};

PageBuilder::PageBuilder(BuildInput input, const TerrainDescription& plan)
    : state_(std::make_unique<State>(input, plan)) {}

PageBuilder::~PageBuilder() = default;

Page PageBuilder::build(PageKey key) const {
  auto& workspace = state_->workspaces.local();
  if (!workspace.seams) workspace.seams.emplace(state_->input, state_->plan, state_->index);
  workspace.seams->trim();
  const Surroundings around(state_->plan, state_->index, key.level, key.cells());
  PageJob job(state_->input, key, around, *workspace.seams);
  Page page{key, job.plain_sheet(workspace.columns)};
  if (page.sheets.empty()) page.sheets = job.any_sheets(state_->outside);
  check_cell_spans(state_->input, page);
  return page;
}

}  // namespace underfoot
