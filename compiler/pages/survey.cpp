#include "compiler/pages/survey.hpp"

#include <algorithm>
#include <span>

#include "compiler/pages/limits.hpp"

namespace underfoot {
namespace {

/// A cell that the rim cuts is sampled this share of the way from a corner to its probe.
constexpr double kCornerInset = 1.0 / 16;

class Surveyor {
 public:
  Surveyor(const Scene& scene, const Surroundings& around, const Mask& cells)
      : scene_(scene), around_(around), cells_(cells), posts_(widened(cells, 0, 1)) {}

  Survey run() {
    const int reach = 1 + around_.apron();
    probes_ = around_.probes(widened(cells_.rect(), reach, reach));
    std::vector<Point> points;
    points.reserve(cells_.rect().area());
    for_each_in(cells_, [&](int32_t i, int32_t j) { points.push_back(probes_(i, j).at); });
    sample(cells_, points, out_.cells);
    for_each_in(cells_,
                [&](int32_t i, int32_t j) { out_.cells.grid(i, j).shown = probes_(i, j).shown; });
    sample(posts_, places_of(scene_.lattice, around_.level(), posts_), out_.posts);

    if (scene_.sources.size() > 1 && around_.has_finer_zones()) uncover_hidden_posts();
    for_each_in(cells_, [&](int32_t i, int32_t j) {
      if (out_.cells.grid(i, j).count == 0) rescue_cut_cell(i, j);
    });
    return std::move(out_);
  }

 private:
  void store(Sites& sites, Site& site, std::span<const Surface> column) const {
    if (column.size() > kMaxSheets) refuse_surfaces(scene_, site.at);
    site.first = static_cast<uint32_t>(sites.surfaces.size());
    site.count = static_cast<uint8_t>(column.size());
    for (const Surface& surface : column) sites.surfaces.push_back(surface);
  }

  void sample(const Mask& mask, const std::vector<Point>& points, Sites& sites) {
    scene_.surfaces->sample(points, columns_);
    sites.grid = Grid<Site>(mask.rect());
    sites.surfaces.reserve(columns_.all().size());
    size_t next = 0;
    for_each_in(mask, [&](int32_t i, int32_t j) {
      Site& site = sites.grid(i, j);
      site.at = points[next];
      site.source = scene_.surfaces.get();
      store(sites, site, columns_[next++]);
    });
  }

  /// The shown cells that read a post.
  template <class Visit>
  void for_each_reader(int32_t i, int32_t j, Visit&& visit) const {
    for_each_in(readers_of(i, j, around_.apron()), [&](int32_t x, int32_t y) {
      if (probes_(x, y).shown != Shown::none) visit(x, y);
    });
  }

  /// For each of `cells`, the last source that alone gives its column, or null.
  Grid<const Source*> owners_of(const Mask& cells) {
    std::vector<Point> points;
    for_each_in(cells, [&](int32_t i, int32_t j) { points.push_back(probes_(i, j).at); });
    Grid<const Source*> owners(cells.rect());
    if (points.empty()) return owners;
    Columns combined;
    scene_.surfaces->sample(points, combined);
    const Box box = scene_.lattice.box(around_.level(), cells.rect());
    for (const SceneSource& source : scene_.sources) {
      if (!source.source->bounds().touches(box)) continue;
      source.source->sample(points, columns_);
      size_t next = 0;
      for_each_in(cells, [&](int32_t i, int32_t j) {
        const auto all = combined[next], own = columns_[next++];
        const auto same = [](const Surface& a, const Surface& b) { return a.z == b.z; };
        if (!all.empty() && std::equal(all.begin(), all.end(), own.begin(), own.end(), same)) {
          owners(i, j) = source.source.get();
        }
      });
    }
    return owners;
  }

  /// A post under a finer zone serves only the cells that show beside it. Where those belong to one
  /// source the post does too, so that a road does not lift the cells of the DEM around it.
  void uncover_hidden_posts() {
    const Mask shown = around_.shown_posts(posts_.rect());
    Mask hidden(posts_.rect()), readers(probes_.rect());
    for_each_in(posts_, [&](int32_t i, int32_t j) {
      if (shown(i, j) != 0) return;
      for_each_reader(i, j, [&](int32_t x, int32_t y) { hidden(i, j) = readers(x, y) = 1; });
    });
    const Grid<const Source*> owners = owners_of(readers);
    for_each_in(hidden, [&](int32_t i, int32_t j) {
      const Source* owner = nullptr;
      bool agreed = true;
      for_each_reader(i, j, [&](int32_t x, int32_t y) {
        agreed = agreed && owners(x, y) != nullptr && (owner == nullptr || owner == owners(x, y));
        owner = owners(x, y);
      });
      if (!agreed || owner == nullptr) return;
      Site& post = out_.posts.grid(i, j);
      owner->sample({&post.at, 1}, columns_);
      if (columns_[0].empty()) return;
      post.source = owner;
      store(out_.posts, post, columns_[0]);
    });
  }

  /// Keeps terrain that reaches into a cell but not to its probe. The rest of the cell is made up.
  void rescue_cut_cell(int32_t i, int32_t j) {
    Site& site = out_.cells.grid(i, j);
    if (site.shown == Shown::none) return;
    for_each_in(widened(only(i, j), 0, 1), [&](int32_t x, int32_t y) {
      const Site& corner = out_.posts.grid(x, y);
      if (site.count > 0 || corner.count == 0) return;
      const Point near{corner.at.x + (site.at.x - corner.at.x) * kCornerInset,
                       corner.at.y + (site.at.y - corner.at.y) * kCornerInset};
      if (site.shown == Shown::part && !around_.shows(near)) return;
      scene_.surfaces->sample({&near, 1}, columns_);
      if (columns_[0].empty()) return;
      for (Surface& surface : columns_.all()) surface.flags |= cell::kFilled;
      site.at = near;
      store(out_.cells, site, columns_[0]);
    });
  }

  const Scene& scene_;
  const Surroundings& around_;
  const Mask& cells_;
  Mask posts_;
  Grid<Probe> probes_;
  Columns columns_;
  Survey out_;
};

}  // namespace

Survey survey(const Scene& scene, const Surroundings& around, const Mask& cells) {
  return Surveyor(scene, around, cells).run();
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
