#include "adapters/cigi/ground.hpp"

#include <algorithm>

#include "adapters/gateway/program.hpp"

namespace underfoot::cigi {
namespace {

/// On a map a straight line is curved, because the Earth is. So it is cast as chords, and one of
/// this length strays from it by 0.05 mm.
constexpr double kChord = 50;
/// A chord whose pages do not fit in memory is halved, down to this length.
constexpr double kLeastChord = 0.25;
/// How near to a segment's end a surface may be without hiding it, and how far past a masked
/// surface the search goes on.
constexpr double kTouch = 0.001;
/// No map stretches the ground by more, except across a seam of its projection.
constexpr double kMostStretch = 16;
/// Earthworks and smooth surfaces reach beyond the heights of the posts.
constexpr double kHeightMargin = 1000;
/// An endless world has no range of heights.
constexpr double kHighestOnEarth = 10000;
constexpr double kEarthRadius = 6.371e6;

/// The statuses that go away once the loader has caught up.
constexpr uint32_t kNotLoaded = UF_COARSE | UF_OVERLAY_UNKNOWN;

bool selects(uint32_t material_mask, uint16_t material) {
  // Many hosts leave the mask at 0, and mean no restriction by it.
  return material_mask == 0 || (material_mask >> std::min<int>(material, 31) & 1) != 0;
}

}  // namespace

Ground::Ground(const uf::Terrain& terrain, const Geodesy& geodesy)
    : cursor_(terrain.cursor()), geodesy_(geodesy) {
  const uf_info info = terrain.info();
  bounds_ = {info.bounds[0], info.bounds[1], info.bounds[2], info.bounds[3]};
  floor_ = (info.endless != 0 ? -kHighestOnEarth : info.z_min) - kHeightMargin;
  ceiling_ = (info.endless != 0 ? kHighestOnEarth : info.z_max) + kHeightMargin;
}

void Ground::allow(double seconds) {
  deadline_ = gateway::seconds_now() + seconds;
}

Ground::Loading Ground::load(Vec3 centre, double radius) {
  const double left = deadline_ - gateway::seconds_now();
  if (left <= 0) return Loading::failed;
  const uf_result result = uf_cursor_wait(cursor_.get(), centre.x, centre.y, radius, left);
  if (result == UF_ERR_MEMORY) return Loading::too_large;
  return result == UF_OK ? Loading::done : Loading::failed;
}

uf_sample Ground::sample_at(Vec3 point, double z_ref) {
  uf_sample sample = cursor_.query(point.x, point.y, z_ref);
  if ((sample.status & kNotLoaded) != 0 && load(point, kLeastChord) == Loading::done) {
    sample = cursor_.query(point.x, point.y, z_ref);
  }
  return sample;
}

std::optional<Height> Ground::height_at(Geodetic place, bool wants_top) {
  const std::optional<Vec3> point = geodesy_.on_terrain(place);
  if (!point) return std::nullopt;
  const uf_sample sample = sample_at(*point, wants_top ? uf::kTop : point->z);
  // A point under the ground has a true answer, which is a negative height above the terrain.
  if ((sample.status & ~uint32_t{UF_BELOW}) != 0) return std::nullopt;
  const double altitude = sample.z + geodesy_.z_offset();
  const std::optional<Bearing> normal = geodesy_.bearing_of(
      {sample.nx, sample.ny, sample.nz}, {place.latitude, place.longitude, altitude});
  if (!normal) return std::nullopt;
  return Height{
      place.altitude - altitude, altitude, {sample.material, normal->azimuth, normal->elevation}};
}

/// How far any line can go from the point without meeting the terrain.
double Ground::clearance_of(Vec3 point) const {
  const double beside = std::max({bounds_.xmin - point.x, point.x - bounds_.xmax,
                                  bounds_.ymin - point.y, point.y - bounds_.ymax});
  return std::max({point.z - ceiling_, floor_ - point.z, beside / kMostStretch});
}

/// The status is that of the whole way, but a hit is not flagged for having passed beside the
/// terrain.
uf_ray_hit Ground::cast(Vec3 from, Vec3 to, uint32_t material_mask) {
  const Vec3 way = to - from;
  // Chords overlap a little, so that rounding opens no gap between them.
  uf_ray ray{sizeof ray, {from.x, from.y, from.z}, {way.x, way.y, way.z}, norm(way) + 1e-6, 0, 0};
  for (uint32_t status = 0;;) {
    uf_ray_hit hit = cursor_.ray_cast(ray);
    const bool is_masked = hit.hit != 0 && !selects(material_mask, hit.material);
    const bool is_unfinished = (hit.status & UF_UNFINISHED) != 0;
    hit.status |= status;
    if (!is_masked && !is_unfinished) {
      if (hit.hit != 0) hit.status &= ~(status & UF_OUTSIDE);
      return hit;
    }
    if (gateway::seconds_now() > deadline_) {
      hit.status |= UF_UNFINISHED;
      return hit;
    }
    status = hit.status & ~uint32_t{UF_UNFINISHED};
    ray.start = hit.distance + (is_masked ? kTouch : 0);
    if (ray.start >= ray.length) {
      hit.hit = 0;
      hit.status = status;
      return hit;
    }
  }
}

uf_ray_hit Ground::cast_with_pages(Vec3 from, Vec3 to, uint32_t material_mask) {
  const uf_ray_hit hit = cast(from, to, material_mask);
  if ((hit.status & kNotLoaded) == 0) return hit;
  const Vec3 middle = (from + to) * 0.5;
  const double half = norm(middle - from);
  const Loading loading = load(middle, half + kLeastChord);
  if (loading == Loading::done) return cast(from, to, material_mask);
  if (loading == Loading::failed || half < kLeastChord) return hit;
  const uf_ray_hit first = cast_with_pages(from, middle, material_mask);
  if (first.hit != 0 || (first.status & ~uint32_t{UF_OUTSIDE}) != 0) return first;
  uf_ray_hit second = cast_with_pages(middle, to, material_mask);
  second.distance += half;
  if (second.hit == 0) second.status |= first.status;
  return second;
}

Sight Ground::sight_of(const uf_ray_hit& hit, const SightLine& line, double range) const {
  const Geodetic place = geodesy_.geodetic_of(line.at(range));
  const std::optional<Bearing> normal =
      geodesy_.bearing_of({hit.normal[0], hit.normal[1], hit.normal[2]}, place);
  if (hit.status != 0 || !normal) return {};
  return {Sight::Outcome::hit,
          range,
          {place.latitude, place.longitude, place.altitude},
          {hit.material, normal->azimuth, normal->elevation}};
}

Sight Ground::along(const SightLine& line) {
  const auto mapped = [&](double range) {
    return geodesy_.on_terrain(geodesy_.geodetic_of(line.at(range)));
  };
  bool left_the_terrain = false;
  std::optional<Vec3> from = mapped(line.from);
  for (double range = line.from; range < line.to;) {
    if (gateway::seconds_now() > deadline_) return {};
    // A line that has risen above the terrain never comes down again.
    const Vec3 point = line.at(range);
    if (from && from->z > ceiling_ && dot(point, line.direction) > 0.01 * norm(point)) break;
    const double clearance = from ? clearance_of(*from) : 1000 * kChord;
    const double step = std::min(std::max(clearance, kChord), line.to - range);
    const std::optional<Vec3> to = mapped(range + step);
    const double length = from && to ? norm(*to - *from) : 0;
    if (!from || !to || length > kMostStretch * step + kTouch) {
      left_the_terrain = true;
    } else if (clearance >= step) {
      const double lowest = std::min(from->z, to->z) - step * step / (8 * kEarthRadius);
      left_the_terrain = left_the_terrain || lowest < ceiling_ - kHeightMargin;
    } else if (length > 0) {
      const uf_ray_hit hit = cast_with_pages(*from, *to, line.material_mask);
      if (hit.hit != 0) return sight_of(hit, line, range + step * hit.distance / length);
      if ((hit.status & ~uint32_t{UF_OUTSIDE}) != 0) return {};
      left_the_terrain = left_the_terrain || hit.status != 0;
    }
    range = step < line.to - range ? range + step : line.to;
    from = to;
  }
  return {left_the_terrain || !is_in_the_open(line) ? Sight::Outcome::unknown
                                                    : Sight::Outcome::clear};
}

/// A line that stays under the ground, or far from it, meets nothing either, but is not clear. This
/// says whether it has an end over the terrain, and none in ground that the mask selects.
bool Ground::is_in_the_open(const SightLine& line) {
  bool is_over_terrain = false;
  for (const double range : {line.from, line.to}) {
    const std::optional<Vec3> end = geodesy_.on_terrain(geodesy_.geodetic_of(line.at(range)));
    if (!end) continue;
    const uf_sample sample = sample_at(*end, end->z + kTouch - cursor_.allowance());
    if ((sample.status & UF_OUTSIDE) != 0) continue;
    if ((sample.status & kNotLoaded) != 0) return false;
    const bool is_buried = (sample.status & UF_BELOW) != 0;
    if (is_buried && selects(line.material_mask, sample.material)) return false;
    is_over_terrain = true;
  }
  return is_over_terrain;
}

Sight Ground::between(Vec3 source, Vec3 destination, uint32_t material_mask) {
  const double length = norm(destination - source);
  const Vec3 direction = (destination - source) * (length > 0 ? 1 / length : 0);
  const double trim = std::min(kTouch, length / 2);
  const Sight sight = along({source, direction, trim, length - trim, material_mask});
  if (sight.outcome != Sight::Outcome::clear) return sight;
  const Geodetic end = geodesy_.geodetic_of(destination);
  return {sight.outcome, length, {end.latitude, end.longitude, end.altitude}};
}

}  // namespace underfoot::cigi
