#include "compiler/plan/error_model.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/geo/snapping.hpp"
#include "compiler/source/landmarks.hpp"
#include "format/page.hpp"
#include "format/spline.hpp"

namespace underfoot {
namespace {

bool same_materials(std::span<const Surface> a, std::span<const Surface> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const Surface& p, const Surface& q) { return p.material == q.material; });
}

}  // namespace

const std::array<CellError, 64>& ErrorModel::measure(int level, const CellBlock& block,
                                                     double limit) {
  level_ = level;
  block_ = block;
  limit_ = limit;
  spacing_ = input_.lattice.spacing(level);
  open_ = block.mask;
  errors_.fill({});
  posts_.clear();
  waiting_.clear();

  sample_grid();
  for_each_bit(block.mask, [&](int bit) {
    fit_posts(bit);
    compare_grid(bit);
  });
  compare_waiting();
  probe_landmarks();
  return errors_;
}

Point ErrorModel::place(int bit, double u, double v) const {
  const CellRect cell = block_.cell(bit);
  return input_.lattice.post(level_, cell.x0 + u, cell.y0 + v);
}

void ErrorModel::sample_grid() {
  grid_index_.fill(-1);
  points_.clear();
  const auto want = [&](int bit, int half_x, int half_y) {
    int16_t& index = grid_index_[probe(bit, half_x, half_y)];
    if (index >= 0) return;
    index = static_cast<int16_t>(points_.size());
    points_.push_back(place(bit, half_x / 2.0, half_y / 2.0));
  };
  for_each_bit(block_.mask, [&](int bit) {
    for (int k = 0; k < 9; ++k) want(bit, k % 3, k / 3);
    if (input_.settings.surface != SurfaceKind::smooth) return;
    for (int k = 0; k < 16; ++k) want(bit, 2 * (k % 4 - 1), 2 * (k / 4 - 1));
  });
  input_.source.sample(points_, grid_columns_);
}

/// Follows each of the centre's surfaces to the posts, and extends it to one that has no terrain.
void ErrorModel::fit_posts(int bit) {
  const int apron = apron_of(input_.settings.surface);
  first_posts_[bit] = posts_.size();
  for (const Surface& centre : column(bit, 1, 1)) {
    errors_[bit].has_terrain = true;
    Posts& posts = posts_.emplace_back();
    for (int j = -apron; j <= 1 + apron; ++j) {
      for (int i = -apron; i <= 1 + apron; ++i) {
        const double expected =
            centre.z + (centre.dzdx * (i - 0.5) + centre.dzdy * (j - 0.5)) * spacing_;
        double z = expected, nearest = INFINITY;
        for (const Surface& candidate : column(bit, 2 * i, 2 * j)) {
          if (std::abs(candidate.z - expected) >= nearest) continue;
          nearest = std::abs(candidate.z - expected);
          z = candidate.z;
        }
        posts[(j + 1) * 4 + i + 1] = z;
      }
    }
  }
}

double ErrorModel::height(int bit, size_t surface, double u, double v) const {
  const Posts& p = posts_[first_posts_[bit] + surface];
  if (input_.settings.surface == SurfaceKind::linear) {
    const double south = p[5] + (p[6] - p[5]) * u, north = p[9] + (p[10] - p[9]) * u;
    return south + (north - south) * v;
  }
  const auto across = spline_weights(u), along = spline_weights(v);
  double z = 0;
  for (int k = 0; k < 16; ++k) z += p[k] * across[k % 4] * along[k / 4];
  return z;
}

void ErrorModel::compare_grid(int bit) {
  const auto centre = column(bit, 1, 1);
  for (int k = 0; k < 9; ++k) {
    const int x = k % 3, y = k / 3;
    const auto truth = column(bit, x, y);
    if (same_materials(truth, centre)) {
      compare(bit, x / 2.0, y / 2.0, truth);
    } else {
      probe_later(bit, x / 2.0, y / 2.0);
    }
  }
  if ((open_ >> bit & 1) == 0) return;
  for (int k = 0; k < 6; ++k) {
    probe_crease(bit, k % 2, k / 2, 1, 0);
    probe_crease(bit, k / 2, k % 2, 0, 1);
  }
}

/// Between two probes, a crease lies where their tangents meet.
void ErrorModel::probe_crease(int bit, int half_x, int half_y, int dx, int dy) {
  const auto a = column(bit, half_x, half_y), b = column(bit, half_x + dx, half_y + dy);
  if (a.size() != b.size() || a.size() != column(bit, 1, 1).size()) return;
  const double worth = std::max(errors_[bit].height + 1e-6, std::isinf(limit_) ? 0 : limit_ / 2);
  for (size_t k = 0; k < a.size(); ++k) {
    const double rise_a = (dx != 0 ? a[k].dzdx : a[k].dzdy) * spacing_ / 2;
    const double rise_b = (dx != 0 ? b[k].dzdx : b[k].dzdy) * spacing_ / 2;
    double t = rise_a == rise_b ? 0.5 : (b[k].z - a[k].z - rise_b) / (rise_a - rise_b);
    if (!(t > 0 && t < 1)) t = 0.5;
    const double u = (half_x + dx * t) / 2, v = (half_y + dy * t) / 2;
    const double z = height(bit, k, u, v);
    if (std::max(std::abs(a[k].z + rise_a * t - z), std::abs(b[k].z - rise_b * (1 - t) - z)) >
        worth) {
      probe_later(bit, u, v);
    }
  }
}

void ErrorModel::probe_later(int bit, double u, double v) {
  const double inset = std::min(kSliver / spacing_, 1.0 / 32);
  waiting_.push_back({bit, std::clamp(u, inset, 1 - inset), std::clamp(v, inset, 1 - inset)});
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
            probe_later(j * kCellBlockSide + i, x - i, y - j);
          }
        }
      }
    }
    compare_waiting();
  });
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
  const auto centre = column(bit, 1, 1);
  if (truth.size() != centre.size()) {
    error.has_terrain = true;
    error.at = place(bit, u, v);
    error.edge = edge_between(centre, truth, error.at);
  } else if (!error.edge) {
    error.mixes_materials |= !same_materials(truth, centre);
    for (size_t k = 0; k < truth.size(); ++k) {
      const double off = std::abs(height(bit, k, u, v) - truth[k].z);
      if (off <= error.height) continue;
      error.height = off;
      error.at = place(bit, u, v);
    }
  }
  if (error.edge || error.height > limit_) open_ &= ~(uint64_t{1} << bit);
}

}  // namespace underfoot
