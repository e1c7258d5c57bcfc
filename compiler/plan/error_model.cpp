#include "compiler/plan/error_model.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/geo/snapping.hpp"
#include "compiler/source/creases.hpp"
#include "compiler/source/landmarks.hpp"
#include "format/page.hpp"
#include "format/spline.hpp"

namespace underfoot {

const std::array<CellError, 64>& ErrorModel::measure(int level, const CellBlock& block,
                                                     double limit,
                                                     std::span<const uint32_t> sources) {
  level_ = level;
  block_ = block;
  limit_ = limit;
  sources_ = sources;
  spacing_ = input_.lattice.spacing(level);
  open_ = block.mask;
  errors_.fill({});
  posts_.clear();
  waiting_.clear();
  sample_grid();
  for_each_bit(block.mask, [&](int bit) { compare_grid(bit); });
  compare_waiting();
  probe_landmarks();
  probe_triangles();
  return errors_;
}

Point ErrorModel::place(int bit, double u, double v) const {
  const CellRect cell = block_.cell(bit);
  return input_.lattice.post(level_, cell.x0 + u, cell.y0 + v);
}

void ErrorModel::sample_grid() {
  grid_index_.fill(-1);
  points_.clear();
  for_each_bit(block_.mask, [&](int bit) {
    for_each_in(CellRect{0, 0, 3, 3}, [&](int half_x, int half_y) {
      int16_t& index = grid_index_[probe(bit, half_x, half_y)];
      if (index >= 0) return;
      index = static_cast<int16_t>(points_.size());
      points_.push_back(place(bit, half_x / 2.0, half_y / 2.0));
    });
  });
  input_.source.sample(points_, grid_columns_);
}

const Grid<double>& ErrorModel::posts_of(const Field& field) {
  for (const auto& [known, posts] : posts_) {
    if (known == &field) return posts;
  }
  const int apron = apron_of(input_.settings.surface);
  CellRect cells = block_.cell(std::countr_zero(block_.mask));
  for_each_bit(block_.mask, [&](int bit) {
    const CellRect cell = block_.cell(bit);
    cells = {std::min(cells.x0, cell.x0), cells.y0, std::max(cells.x1, cell.x1), cell.y1};
  });
  Grid<double> posts(widened(cells, apron, 1 + apron));
  std::vector<Point> places;
  for_each_in(posts.rect(),
              [&](int32_t i, int32_t j) { places.push_back(input_.lattice.post(level_, i, j)); });
  field.sample_heights(places, posts);
  return posts_.emplace_back(&field, std::move(posts)).second;
}

double ErrorModel::interpolated(const Grid<double>& posts, int32_t i, int32_t j,
                                Point fraction) const {
  const double u = fraction.x, v = fraction.y;
  if (input_.settings.surface == SurfaceKind::linear) {
    const auto along_row = [&](int32_t row) {
      return posts(i, row) + (posts(i + 1, row) - posts(i, row)) * u;
    };
    return along_row(j) * (1 - v) + along_row(j + 1) * v;
  }
  const auto across = spline_weights(u), along = spline_weights(v);
  double z = 0;
  for (int k = 0; k < 16; ++k)
    z += posts(i - 1 + k % 4, j - 1 + k / 4) * across[k % 4] * along[k / 4];
  return z;
}

double ErrorModel::height(int bit, const Surface& surface, double u, double v) {
  const CellRect cell = block_.cell(bit);
  return surface.plane.height_at(place(bit, u, v)) +
         interpolated(posts_of(*surface.field), cell.x0, cell.y0, {u, v});
}

bool ErrorModel::is_measured(const Surface& surface) const {
  return surface.field != nullptr &&
         (sources_.empty() || std::ranges::count(sources_, surface.source) > 0);
}

void ErrorModel::compare_grid(int bit) {
  for_each_in(CellRect{0, 0, 3, 3},
              [&](int x, int y) { compare(bit, x / 2.0, y / 2.0, column(bit, x, y)); });
  if ((open_ >> bit & 1) == 0) return;
  for (int k = 0; k < 6; ++k) {
    probe_crease(bit, k % 2, k / 2, 1, 0);
    probe_crease(bit, k / 2, k % 2, 0, 1);
  }
}

/// Between two probes, a crease lies where their tangents meet.
void ErrorModel::probe_crease(int bit, int half_x, int half_y, int dx, int dy) {
  const auto a = column(bit, half_x, half_y), b = column(bit, half_x + dx, half_y + dy);
  const double worth = std::max(errors_[bit].height + 1e-6, std::isinf(limit_) ? 0 : limit_ / 2);
  for (size_t k = 0; k < std::min(a.size(), b.size()); ++k) {
    if (!is_measured(a[k]) || !a[k].has_shape_of(b[k])) continue;
    const double rise_a = (dx != 0 ? a[k].dzdx : a[k].dzdy) * spacing_ / 2;
    const double rise_b = (dx != 0 ? b[k].dzdx : b[k].dzdy) * spacing_ / 2;
    double t = rise_a == rise_b ? 0.5 : (b[k].z - a[k].z - rise_b) / (rise_a - rise_b);
    if (!(t > 0 && t < 1)) t = 0.5;
    const double u = (half_x + dx * t) / 2, v = (half_y + dy * t) / 2;
    const double z = height(bit, a[k], u, v);
    if (std::max(std::abs(a[k].z + rise_a * t - z), std::abs(b[k].z - rise_b * (1 - t) - z)) >
        worth) {
      waiting_.push_back({bit, u, v});
    }
  }
}

void ErrorModel::probe_landmarks() {
  const Lattice& lattice = input_.lattice;
  const Box box = lattice.box(level_, block_.rect());
  const auto wanted = [&](const Box& part) {
    return (open_ & block_.mask_of(cells_over(lattice, level_, part))) != 0;
  };
  const auto is_probed = [&](Point p) {
    const double x = 2 * (p.x - box.xmin) / spacing_, y = 2 * (p.y - box.ymin) / spacing_;
    return std::abs(x - std::round(x)) + std::abs(y - std::round(y)) < 1e-6;
  };
  visit_landmarks(input_.source, box, resolution_, wanted, [&](std::span<Point> landmarks) {
    const auto end = std::remove_if(landmarks.begin(), landmarks.end(), is_probed);
    landmarks = {landmarks.begin(), end};
    nudge_off_edges(landmarks, kNudge);
    for (const Point& p : landmarks) {
      const double x = (p.x - box.xmin) / spacing_, y = (p.y - box.ymin) / spacing_;
      // One on a border between cells counts for both.
      const double reach = 2 * kNudge / spacing_;
      const auto cell = [](double at) {
        return std::clamp(static_cast<int>(at), 0, kCellBlockSide - 1);
      };
      for (int j = cell(y - reach); j <= cell(y + reach); ++j) {
        for (int i = cell(x - reach); i <= cell(x + reach); ++i) {
          if ((open_ >> (j * kCellBlockSide + i) & 1) != 0) {
            waiting_.push_back(
                {j * kCellBlockSide + i, std::clamp(x - i, 0.0, 1.0), std::clamp(y - j, 0.0, 1.0)});
          }
        }
      }
    }
    compare_waiting();
  });
}

/// A sliver between two points of a cloud can be far off along its whole length, and be missed by
/// every other probe.
void ErrorModel::probe_triangles() {
  const CellRect cells = block_.rect();
  const Point corner = input_.lattice.post(level_, cells.x0, cells.y0);
  const auto in_cells = [&](const Vec3& p) {
    return Vec3{(p.x - corner.x) / spacing_, (p.y - corner.y) / spacing_, p.z};
  };
  Box wanted = kNoBox;
  for_each_bit(open_, [&](int bit) {
    wanted = wanted.joined(input_.lattice.box(level_, block_.cell(bit)));
  });
  // Comparing may add fields to the list.
  for (size_t k = 0, count = posts_.size(); k < count && open_ != 0; ++k) {
    const Field& field = *posts_[k].first;
    int bit = 0;
    const auto height = [&](int i, int j, Point fraction) {
      bit = j * kCellBlockSide + i;
      return (open_ >> bit & 1) == 0
                 ? 0
                 : interpolated(posts_[k].second, cells.x0 + i, cells.y0 + j, fraction);
    };
    const auto found = [&](Point p, double error) {
      if ((open_ >> bit & 1) == 0) return;
      if (field.is_triangulated() && error <= (std::isinf(limit_) ? errors_[bit].height : limit_))
        return;
      const CellRect cell = block_.cell(bit);
      waiting_.push_back({bit, p.x + cells.x0 - cell.x0, p.y + cells.y0 - cell.y0});
    };
    field.visit_creases(wanted, [&](std::span<Crease> creases) {
      const Box area = Box{0, 0, kCellBlockSide, kCellBlockSide}.grown(-1e-9);
      for (const auto& [from, to] : creases)
        find_peaks({in_cells(from), in_cells(to)}, area, height, found);
      compare_waiting();
    });
  }
}

void ErrorModel::compare_waiting() {
  std::erase_if(waiting_, [&](const Probe& p) { return (open_ >> p.bit & 1) == 0; });
  if (waiting_.empty()) return;
  points_.clear();
  for (const Probe& p : waiting_) points_.push_back(place(p.bit, p.u, p.v));
  input_.source.sample(points_, columns_);
  for (size_t k = 0; k < waiting_.size(); ++k) {
    compare(waiting_[k].bit, waiting_[k].u, waiting_[k].v, columns_[k]);
  }
  waiting_.clear();
}

void ErrorModel::compare(int bit, double u, double v, std::span<const Surface> truth) {
  CellError& error = errors_[bit];
  error.has_terrain |= !truth.empty();
  for (const Surface& surface : truth) {
    const double off = is_measured(surface) ? std::abs(height(bit, surface, u, v) - surface.z) : 0;
    if (off > error.height) error.height = off, error.at = place(bit, u, v);
  }
  if (error.height > limit_) open_ &= ~(uint64_t{1} << bit);
}

}  // namespace underfoot
