#include "compiler/pages/cell_samples.hpp"

#include <algorithm>
#include <span>

#include "compiler/pages/limits.hpp"

namespace underfoot {
namespace {

/// A cell that the rim cuts is sampled this share of the way from a corner to its probe.
constexpr double kCornerInset = 1.0 / 16;

class CellSampler {
 public:
  CellSampler(BuildInput input, const Surroundings& around, const Mask& cells)
      : input_(input), around_(around), cells_(cells), posts_(widened(cells, 0, 1)) {}

  CellSamples run() {
    const int reach = 1 + around_.apron();
    probes_ = around_.probes(widened(cells_.rect(), reach, reach));
    std::vector<Point> points;
    points.reserve(cells_.rect().area());
    for_each_in(cells_, [&](int32_t i, int32_t j) { points.push_back(probes_(i, j).at); });
    sample(cells_, points, out_.cells);
    for_each_in(cells_,
                [&](int32_t i, int32_t j) { out_.cells.grid(i, j).shown = probes_(i, j).shown; });
    sample(posts_, places_of(input_.lattice, around_.level(), posts_), out_.posts);

    if (around_.has_finer_zones()) uncover_hidden_posts();
    for_each_in(cells_, [&](int32_t i, int32_t j) {
      if (out_.cells.grid(i, j).count == 0) rescue_cut_cell(i, j);
    });
    return std::move(out_);
  }

 private:
  void store(SampleGrid& samples, SampledColumn& sampled, std::span<const Surface> column) const {
    if (column.size() > kMaxSheets) refuse_surfaces(input_, sampled.at);
    sampled.first = static_cast<uint32_t>(samples.surfaces.size());
    sampled.count = static_cast<uint8_t>(column.size());
    for (const Surface& surface : column) samples.surfaces.push_back(surface);
  }

  void sample(const Mask& mask, const std::vector<Point>& points, SampleGrid& samples) {
    input_.source.sample(points, columns_);
    samples.grid = Grid<SampledColumn>(mask.rect());
    samples.surfaces.reserve(columns_.all().size());
    size_t next = 0;
    for_each_in(mask, [&](int32_t i, int32_t j) {
      SampledColumn& sampled = samples.grid(i, j);
      sampled.at = points[next];
      sampled.source = &input_.source;
      store(samples, sampled, columns_[next++]);
    });
  }

  /// The shown cells that read a post.
  template <class Visit>
  void for_each_reader(int32_t i, int32_t j, Visit&& visit) const {
    for_each_in(readers_of(i, j, around_.apron()), [&](int32_t x, int32_t y) {
      if (probes_(x, y).shown != Shown::none) visit(x, y);
    });
  }

  /// For each of `cells`, the one part that gives all of its surfaces, or null.
  Grid<const Source*> owners_of(const Mask& cells, const std::vector<const Source*>& parts) {
    std::vector<Point> points;
    for_each_in(cells, [&](int32_t i, int32_t j) { points.push_back(probes_(i, j).at); });
    Grid<const Source*> owners(cells.rect());
    if (points.empty()) return owners;
    input_.source.sample(points, columns_);
    size_t next = 0;
    for_each_in(cells, [&](int32_t i, int32_t j) {
      const auto column = columns_[next++];
      const uint32_t id = column.empty() ? kMixedSources : column.front().source;
      const auto is_own = [id](const Surface& surface) { return surface.source == id; };
      if (id != kMixedSources && std::ranges::all_of(column, is_own)) owners(i, j) = parts[id];
    });
    return owners;
  }

  /// A post under a finer zone serves only the cells that show beside it. Where those belong to one
  /// source the post does too, so that a road does not lift the cells of the DEM around it.
  void uncover_hidden_posts() {
    const std::vector<const Source*> parts = input_.source.parts();
    if (parts.size() < 2) return;
    const Mask shown = around_.shown_posts(posts_.rect());
    Mask hidden(posts_.rect()), readers(probes_.rect());
    for_each_in(posts_, [&](int32_t i, int32_t j) {
      if (shown(i, j) != 0) return;
      for_each_reader(i, j, [&](int32_t x, int32_t y) { hidden(i, j) = readers(x, y) = 1; });
    });
    const Grid<const Source*> owners = owners_of(readers, parts);
    for_each_in(hidden, [&](int32_t i, int32_t j) {
      const Source* owner = nullptr;
      bool agreed = true;
      for_each_reader(i, j, [&](int32_t x, int32_t y) {
        agreed = agreed && owners(x, y) != nullptr && (owner == nullptr || owner == owners(x, y));
        owner = owners(x, y);
      });
      if (!agreed || owner == nullptr) return;
      SampledColumn& post = out_.posts.grid(i, j);
      owner->sample({&post.at, 1}, columns_);
      if (columns_[0].empty()) return;
      post.source = owner;
      store(out_.posts, post, columns_[0]);
    });
  }

  /// Keeps terrain that reaches into a cell but not to its probe. The rest of the cell is made up.
  void rescue_cut_cell(int32_t i, int32_t j) {
    SampledColumn& sampled = out_.cells.grid(i, j);
    if (sampled.shown == Shown::none) return;
    for_each_in(widened(only(i, j), 0, 1), [&](int32_t x, int32_t y) {
      const SampledColumn& corner = out_.posts.grid(x, y);
      if (sampled.count > 0 || corner.count == 0) return;
      const Point near{corner.at.x + (sampled.at.x - corner.at.x) * kCornerInset,
                       corner.at.y + (sampled.at.y - corner.at.y) * kCornerInset};
      if (sampled.shown == Shown::part && !around_.shows(near)) return;
      input_.source.sample({&near, 1}, columns_);
      if (columns_[0].empty()) return;
      for (Surface& surface : columns_.all()) surface.flags |= cell::kFilled;
      sampled.at = near;
      store(out_.cells, sampled, columns_[0]);
    });
  }

  BuildInput input_;
  const Surroundings& around_;
  const Mask& cells_;
  Mask posts_;
  Grid<Probe> probes_;
  Columns columns_;
  CellSamples out_;
};

}  // namespace

CellSamples sample_cells(BuildInput input, const Surroundings& around, const Mask& cells) {
  return CellSampler(input, around, cells).run();
}

std::vector<Point> places_of(const Lattice& lattice, int level, const Mask& posts, double offset) {
  std::vector<Point> places(posts.rect().area());
  const double step = lattice.spacing(level);
  size_t next = 0;
  for_each_in(posts, [&](int32_t i, int32_t j) {
    places[next++] = {lattice.origin.x + (i + offset) * step,
                      lattice.origin.y + (j + offset) * step};
  });
  places.resize(next);
  return places;
}

}  // namespace underfoot
