#include "compiler/pages/sheets.hpp"

#include <algorithm>

#include "compiler/pages/limits.hpp"

namespace underfoot {
namespace {

struct FieldCells {
  const Field* field;
  Mask cells;
};

class FieldFinder {
 public:
  FieldFinder(const Draft& draft, const CellRect& page) : draft_(draft), page_(page) {}

  std::vector<FieldCells> run() {
    for (int at = 0; at < kCellsPerPage; ++at) {
      if (at == 0 || draft_.roots[at] != draft_.roots[at - 1]) {
        in_cell_.clear();
        add_tree(draft_.roots[at]);
      }
      for (const size_t field : in_cell_) all_[field].cells[at] = 1;
    }
    return std::move(all_);
  }

 private:
  void add_tree(CutLink link) {
    if (!is_piece(link)) {
      const CutNode& node = draft_.node(link);
      add_tree(node.ahead);
      if (node.behind != node.ahead) add_tree(node.behind);
      return;
    }
    for (const DraftSurface& surface : draft_.column(link)) {
      if (surface.field == nullptr) continue;
      const size_t place =
          std::ranges::find(all_, surface.field, &FieldCells::field) - all_.begin();
      if (place == all_.size()) all_.push_back({surface.field, Mask(page_)});
      if (std::ranges::count(in_cell_, place) == 0) in_cell_.push_back(place);
    }
  }

  const Draft& draft_;
  CellRect page_;
  std::vector<FieldCells> all_;
  std::vector<size_t> in_cell_;
};

}  // namespace

uint8_t FieldSheets::sheet_of(const Field* field) const {
  if (field == nullptr) return CutSurface::kNoSheet;
  return std::ranges::find(fields, field, &std::pair<const Field*, uint8_t>::first)->second;
}

FieldSheets pack_fields(BuildInput input, PageKey key, const Draft& draft,
                        const Surroundings& around, Seams& seams) {
  const CellRect page = key.cells();
  FieldSheets packed;
  std::vector<PostMask> used;
  const auto add_sheet = [&] {
    packed.sheets.emplace_back().clear();
    used.emplace_back();
  };
  add_sheet();
  for (const auto& [field, cells] : FieldFinder(draft, page).run()) {
    const Mask posts = widened(cells, around.apron(), 1 + around.apron());
    const Grid<double> heights = seams.settled_posts(*field, around, posts);
    const auto for_each_post = [&](auto&& visit) {
      for_each_in(posts, [&](int32_t i, int32_t j) {
        visit(Sheet::post_index(i - page.x0, j - page.y0), to_height_units(heights(i, j)));
      });
    };
    const auto fits = [&](size_t sheet) {
      bool agrees = true;
      for_each_post([&](int post, int32_t z) {
        agrees &= used[sheet][post] == 0 || packed.sheets[sheet].posts[post] == z;
      });
      return agrees;
    };
    size_t sheet = 0;
    while (!packed.fields.empty() && sheet < used.size() && !fits(sheet)) ++sheet;
    if (sheet == kMaxSheets) {
      const auto first = static_cast<int>(std::ranges::find(cells, 1) - cells.begin());
      refuse_sheets(input, input.lattice.post(key.level, page.x0 + first % kPageCells,
                                              page.y0 + (first >> kPageShift)));
    }
    if (sheet == used.size()) add_sheet();
    for_each_post(
        [&](int post, int32_t z) { used[sheet][post] = 1, packed.sheets[sheet].posts[post] = z; });
    packed.fields.emplace_back(field, sheet);
  }
  return packed;
}

}  // namespace underfoot
