#include "compiler/pages/misfit.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/geo/hull.hpp"
#include "compiler/pages/segments.hpp"
#include "compiler/source/creases.hpp"
#include "compiler/source/landmarks.hpp"
#include "format/pieces.hpp"
#include "format/provenance.hpp"

namespace underfoot {
namespace {

/// Compares one field with its sheet in one zone's part of a page. Places are in cells.
class FieldGauge {
 public:
  FieldGauge(const Field& field, const Sheet& sheet, SurfaceKind surface, const PageFrame& frame,
             const Draft& draft, const Box& part)
      : field_(field),
        sheet_(sheet),
        surface_(surface),
        frame_(frame),
        draft_(draft),
        inside_(part.grown(-1e-9)) {}

  void add(std::span<const Point> places) {
    for (const WorstError& found : errors_at(places)) keep_if_among_worst(found);
  }

  bool is_triangulated() const { return field_.is_triangulated(); }

  void add_creases() {
    const auto in_cells = [&](const Vec3& p) {
      const Point place = frame_.in_cells(p.plan());
      return Vec3{place.x, place.y, p.z};
    };
    const auto height = [&](int i, int j, Point fraction) {
      return height_in_cell(sheet_, surface_, i, j, fraction);
    };
    const bool has_heights = field_.is_triangulated();
    std::vector<Point> places;
    WorstError worst;
    const auto found = [&](Point p, double error) {
      if (!has_heights) {
        places.push_back(p);
      } else if (error > worst.error && shows_at(p = nearest_in(inside_, p))) {
        worst = {error, p};
      }
    };
    field_.visit_creases(frame_.in_metres(inside_), [&](std::span<Crease> creases) {
      for (const auto& [from, to] : creases)
        find_peaks({in_cells(from), in_cells(to)}, inside_, height, found);
      add(std::exchange(places, {}));
    });
    keep_if_among_worst(worst);
  }

  /// The error peaks where a crease of the field crosses a cell, which is seldom at a sample.
  WorstError search() {
    WorstError worst;
    for (WorstError best : worst_) {
      for (int halvings = 2; halvings < 12 && best.error > 0; ++halvings) {
        const double step = std::ldexp(1.0, -halvings / 2 - 1);
        std::vector<Point> around;
        for_each_in(CellRect{-1, -1, 2, 2}, [&](int x, int y) {
          around.push_back({best.at.x + x * step, best.at.y + y * step});
        });
        for (const WorstError& found : errors_at(around)) best.merge(found);
      }
      worst.merge(best);
    }
    return {worst.error, frame_.in_metres(worst.at)};
  }

 private:
  void keep_if_among_worst(const WorstError& found) {
    std::ranges::min_element(worst_, {}, &WorstError::error)->merge(found);
  }

  bool shows_at(Point p) const {
    return std::ranges::any_of(draft_.column_at(p), [&](const DraftSurface& surface) {
      return surface.field == &field_ && (surface.cell & cell::kOutside) == 0;
    });
  }

  std::span<const WorstError> errors_at(std::span<const Point> places) {
    errors_.clear();
    points_.clear();
    for (const Point place : places) {
      const Point p = nearest_in(inside_, place);
      if (!shows_at(p)) continue;
      errors_.push_back({0, p});
      points_.push_back(frame_.in_metres(p));
    }
    heights_.resize(points_.size());
    field_.sample_heights(points_, heights_);
    for (size_t k = 0; k < errors_.size(); ++k) {
      const Point p = errors_[k].at;
      const int i = static_cast<int>(p.x), j = static_cast<int>(p.y);
      errors_[k].error =
          std::abs(height_in_cell(sheet_, surface_, i, j, {p.x - i, p.y - j}) - heights_[k]);
    }
    return errors_;
  }

  const Field& field_;
  const Sheet& sheet_;
  SurfaceKind surface_;
  const PageFrame& frame_;
  const Draft& draft_;
  Box inside_;
  std::array<WorstError, 4> worst_{};
  std::vector<WorstError> errors_;
  std::vector<Point> points_;
  std::vector<double> heights_;
};

/// A sheet is often furthest from its field at the rim, where its posts are extrapolated.
std::vector<Point> places_beside_lines(const ZonePart& part, const PageFrame& frame) {
  constexpr double kPerCell = 4;
  const double beside = kLeastTolerance / frame.spacing();
  std::vector<Point> places;
  for (const auto& [from, to, line] : segments_of(part.lines, frame, part.cells)) {
    const int count = 1 + static_cast<int>(kPerCell * std::hypot(to.x - from.x, to.y - from.y));
    for (int k = 0; k < count; ++k) {
      const Point on = along(from, to, (k + 0.5) / count);
      for (const double side : {-beside, beside})
        places.push_back({on.x + line.a * side, on.y + line.b * side});
    }
  }
  return places;
}

}  // namespace

WorstError measure_resampling(BuildInput input, PageKey key, const Surroundings& around,
                              std::span<const ZonePart> parts, const Draft& draft,
                              const FieldSheets& sheets) {
  const PageFrame frame(input.lattice, key);
  const SurfaceKind surface = input.settings.surface;
  const auto is_exact = [&](const Field& field) {
    const auto holds_it = [&](int level) { return field.is_bilinear_on(input.lattice, level); };
    return surface == SurfaceKind::linear && holds_it(around.coarsest_level());
  };
  WorstError worst;
  for (const ZonePart& part : parts) {
    std::vector<FieldGauge> gauges;
    for (const auto& [field, sheet] : sheets.fields) {
      if (!is_exact(*field))
        gauges.emplace_back(*field, sheets.sheets[sheet], surface, frame, draft, part.cells);
    }
    if (gauges.empty()) break;
    const auto add = [&](std::span<const Point> places) {
      for (FieldGauge& gauge : gauges) gauge.add(places);
    };
    // Posts that are a triangulated field's own heights are furthest from it on its creases.
    const bool creases_suffice = surface == SurfaceKind::linear &&
                                 around.coarsest_level() == key.level &&
                                 std::ranges::all_of(gauges, &FieldGauge::is_triangulated);
    std::vector<Point> centres;
    for_each_in(creases_suffice ? CellRect{} : part.whole_cells(), [&](int i, int j) {
      centres.push_back({i + 0.5, j + 0.5});
    });
    add(centres);
    add(places_beside_lines(part, frame));
    const auto add_landmarks = [&](std::span<Point> points) {
      for (Point& p : points) p = frame.in_cells(p);
      add(points);
    };
    visit_landmarks(
        input.source, frame.in_metres(part.cells), kLeastTolerance,
        [&](const Box&) { return !creases_suffice; }, add_landmarks);
    for (FieldGauge& gauge : gauges) {
      gauge.add_creases();
      worst.merge(gauge.search());
    }
  }
  return worst;
}

void add_inexact_cells(const Page& page, const PageFrame& frame, Misfit& misfit) {
  const Cuts& cuts = page.cuts;
  if (std::ranges::none_of(cuts.surfaces, &CutSurface::error) &&
      std::ranges::none_of(cuts.cells, &CutCell::face_error))
    return;
  for_each_in(CellRect{0, 0, kPageCells, kPageCells}, [&](int i, int j) {
    const CutCell* cut = page.cut_cell(i, j);
    if (cut == nullptr) return;
    float error = cut->face_error;
    for_each_piece(cuts, cut->root, outline_of(box_of_cell(i, j)),
                   [&](const Outline&, std::span<const CutSurface> column) {
                     error = std::max(error, column[0].error);
                   });
    if (error > 0)
      misfit.merge({{},
                    {error, frame.in_metres(Point{i + 0.5, j + 0.5})},
                    frame.spacing() * frame.spacing()});
  });
}

}  // namespace underfoot
