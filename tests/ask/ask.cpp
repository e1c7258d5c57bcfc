// Asks a terrain the questions in a file, through the public API, and prints the file again with
// this library's answers. tests/released/README.md lists the questions. The checks of other
// platforms also ask these:
//
//   open FILE MEMORY SOIL     Opens it with these numbers of bytes. `realtime` takes the same.
//   attach NAME
//   turned, wheels            Sweeps, as `points` is: in turned frames, and of steps in the soil.
//   mobility FILE X Y X Y     A hash of that vehicle's map and route.
//   await X Y                 As `layers`, once the page is there.
//   health                    Whether the loader lives, its starts, and whether it has moved on.
//   crater X Y RADIUS DEPTH
#include <array>
#include <bit>
#include <iomanip>
#include <iostream>
#include <optional>
#include <sstream>
#include <underfoot/underfoot.hpp>
#include <vector>

namespace {

using Numbers = std::vector<double>;

Numbers numbers_of(const uf_sample& s) {
  return {s.z,          s.nx,           s.ny,          s.nz,
          s.error,      s.friction,     s.water_depth, 1. * s.material,
          1. * s.layer, 1. * s.overlay, 1. * s.status};
}

/// Seventeen digits tell every double from its neighbours.
std::string text_of(const Numbers& numbers) {
  std::ostringstream text;
  text.precision(17);
  for (const double number : numbers) text << ' ' << number;
  return text.str();
}

/// A number that a later release may change by up to `tolerance`.
std::string roughly(double number, double tolerance) {
  return " " + std::to_string(number) + "~" + std::to_string(tolerance);
}

Numbers layers_at(uf::Cursor& cursor, double x, double y) {
  std::array<uf_sample, UF_MAX_SURFACES> samples{};
  const size_t count = cursor.query_all(x, y, samples.data(), samples.size());
  Numbers all;
  for (size_t i = 0; i < count; ++i) {
    for (const double number : numbers_of(samples.at(i))) all.push_back(number);
  }
  return all;
}

// Each of the next five answers one row of points.

Numbers point_row(uf::Cursor& cursor, const Numbers& x, double y) {
  Numbers all;
  const auto add = [&](const Numbers& more) { all.insert(all.end(), more.begin(), more.end()); };
  for (const double at : x) add(layers_at(cursor, at, y));
  for (const double z_ref : {-uf::kTop, uf::kTop}) {
    for (const double at : x) add(numbers_of(cursor.query(at, y, z_ref)));
  }
  return all;
}

Numbers batch_row(uf::Cursor& cursor, const Numbers& x, double y) {
  const size_t n = x.size();
  Numbers z(n);
  std::vector<float> floats(5 * n);
  std::vector<uint16_t> material(n);
  std::vector<uint32_t> status(n);
  auto out = uf::sized<uf_samples>();
  out.z = z.data(), out.material = material.data(), out.status = status.data();
  out.nx = floats.data(), out.ny = out.nx + n, out.nz = out.ny + n;
  out.friction = out.nz + n, out.water_depth = out.friction + n;
  cursor.query_batch(n, x.data(), Numbers(n, y).data(), nullptr, out);
  z.insert(z.end(), floats.begin(), floats.end());
  z.insert(z.end(), material.begin(), material.end());
  z.insert(z.end(), status.begin(), status.end());
  return z;
}

Numbers contact_row(uf::Cursor& cursor, const Numbers& x, double y) {
  Numbers all;
  for (const double at : x) {
    const double z = cursor.query(at, y, -uf::kTop).z;
    for (const int model :
         {UF_CONTACT_SINGLE_POINT, UF_CONTACT_FOUR_POINT, UF_CONTACT_ENVELOPING}) {
      const uf_contact c = cursor.wheel_contact(
          {sizeof(uf_wheel), {at, y, z + 0.35}, {0.3, 0.9, 0.02}, 0.36, 0.22, model});
      all.insert(all.end(), {c.point[0], c.point[1], c.point[2], c.normal[0], c.normal[1],
                             c.normal[2], c.penetration, c.friction, 1. * c.status});
    }
    for (const double climb : {-2.0, -0.1, 0.5}) {
      const uf_ray_hit h =
          cursor.ray_cast({sizeof(uf_ray), {at, y, z + 1}, {0.6, -0.7, climb}, 30, 0, 0});
      all.insert(all.end(), {1. * h.hit, 1. * h.from_below, 1. * h.wall, h.distance, h.normal[0],
                             h.normal[1], h.normal[2], 1. * h.status});
    }
    std::array<uf_ray, 8> fan;
    std::array<uf_ray_hit, 8> hits;
    for (size_t k = 0; k < fan.size(); ++k)
      fan[k] = {sizeof(uf_ray), {at, y, z + 1}, {0.6 + 0.01 * k, -0.7, -0.2}, 30, 0, 0};
    cursor.ray_cast_batch(fan.size(), fan.data(), hits.data());
    for (const uf_ray_hit& h : hits)
      all.insert(all.end(), {h.distance, h.normal[0], h.normal[1], h.normal[2], 1. * h.status});
  }
  return all;
}

/// Each point is asked in a frame that is turned by another angle.
Numbers turned_row(uf::Cursor& cursor, const Numbers& x, double y) {
  Numbers all;
  for (const double at : x) {
    cursor.set_frame(at, y, 0, (at - x[0]) * 0.37 + y * 1e-3);
    for (const double number : numbers_of(cursor.query(3, 2))) all.push_back(number);
  }
  return all;
}

/// A wheel rolls east through the points, with some slip, 6 cm below the first one's surface.
Numbers soil_row(uf::Cursor& cursor, const Numbers& x, double y) {
  Numbers all;
  const double z = cursor.query(x[0], y).z + 0.41, dt = (x[1] - x[0]) / 2;
  for (const double at : x) {
    const uf_soil_force f = cursor.soil_step(
        {sizeof(uf_soil_wheel), {at, y, z}, {0.05, 1, 0.02}, {2, 0.1, 0}, 5, 0.47, 0.3}, dt);
    all.insert(all.end(), {f.force[0], f.force[1], f.force[2], f.moment[0], f.moment[1],
                           f.moment[2], f.sinkage, 1. * f.status});
  }
  return all;
}

uint64_t hash_with(uint64_t hash, const Numbers& numbers) {
  for (const double number : numbers) {
    // Adding zero makes -0 into 0, which is the same answer.
    hash = (std::rotl(hash, 29) ^ std::bit_cast<uint64_t>(number + 0.0)) * 0x9E3779B97F4A7C15;
  }
  return hash;
}

/// A hash of the answers on a grid. `grid` is its first corner, its last, and its points a side.
std::string sweep(uf::Cursor& cursor, const Numbers& grid, decltype(point_row) answer_row) {
  const auto side = static_cast<size_t>(grid.at(4));
  Numbers x(side), y(side);
  for (size_t i = 0; i < side; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(side - 1);
    x[i] = grid[0] + (grid[2] - grid[0]) * share;
    y[i] = grid[1] + (grid[3] - grid[1]) * share;
  }
  uint64_t hash = 0;
  for (const double row : y) hash = hash_with(hash, answer_row(cursor, x, row));
  return " " + std::to_string(hash);
}

std::string describe(const uf_info& i) {
  return std::string(" ") + i.content_hash + " crs=" + i.crs +
         text_of({i.origin[0], i.origin[1], i.origin[2], i.bounds[0], i.bounds[1], i.bounds[2],
                  i.bounds[3], i.base_spacing, i.finest_spacing, static_cast<double>(i.pages),
                  1. * i.zones, 1. * i.materials, 1. * i.surface, 1. * i.endless});
}

std::string describe(const uf_material& m) {
  return std::string(" ") + m.name +
         text_of({m.friction, m.friction_wet, m.rolling_resistance, m.vegetation, m.soil_n,
                  m.soil_kc, m.soil_kphi, m.soil_cohesion, m.soil_friction_angle,
                  m.soil_shear_modulus});
}

std::string describe(const uf_hazards& h) {
  return text_of({1. * h.generation, 1. * h.floods, 1. * h.fires, 1. * h.patches, 1. * h.barriers,
                  h.wetness, h.flooded_area, h.burned_area, h.leaf_spacing, 1. * h.has_rivers});
}

std::string route(const uf::Terrain& terrain, const Numbers& n) {
  try {
    const uf::Route way = terrain.route({sizeof(uf_route_request),
                                         {n.at(0), n.at(1)},
                                         {n.at(2), n.at(3)},
                                         0,
                                         0,
                                         0,
                                         0,
                                         0,
                                         0,
                                         nullptr});
    double lowest = uf::kTop;
    for (size_t i = 0; i < way->points; ++i) lowest = std::min(lowest, way->z[i]);
    return roughly(way->length, 0.02 * way->length) + roughly(lowest, 0.5);
  } catch (const uf::Error& error) {
    if (error.code() != UF_ERR_NO_ROUTE) throw;
    return " none";
  }
}

/// A hash of the vehicle's map, and of its quickest route.
std::string mobility(const uf::Terrain& terrain, const std::string& file, const Numbers& n) {
  const uf_vehicle vehicle = uf::load_vehicle(file);
  const uf::Mobility map = terrain.mobility(vehicle);
  auto request = uf::sized<uf_route_request>();
  request.from[0] = n.at(0), request.from[1] = n.at(1);
  request.to[0] = n.at(2), request.to[1] = n.at(3);
  request.vehicle = &vehicle;
  const uf::Route way = terrain.route(request);
  uint64_t hash = hash_with(0, Numbers(map->speed, map->speed + map->columns * map->rows));
  for (const double* part : {way->x, way->y, way->z}) {
    hash = hash_with(hash, Numbers(part, part + way->points));
  }
  return " " + std::to_string(hash);
}

uf::Terrain open_as(const std::string& verb, const std::string& name, const Numbers& n) {
  if (verb == "attach") return uf::Terrain::attach(name);
  auto options = uf::sized<uf_options>();
  options.mode = verb == "realtime" ? UF_MODE_REALTIME : UF_MODE_BLOCKING;
  if (!n.empty()) options.memory = static_cast<uint64_t>(n[0]);
  if (n.size() > 1) options.soil_memory = static_cast<uint64_t>(n[1]);
  return uf::Terrain::open(name, options);
}

std::string answer(std::optional<uf::Terrain>& open, const std::string& question) {
  std::istringstream words(question);
  std::string verb, file;
  words >> verb;
  const bool opens = verb == "open" || verb == "realtime" || verb == "attach";
  if (opens || verb == "events" || verb == "mobility") words >> std::quoted(file);
  Numbers n;
  for (double number = 0; words >> number;) n.push_back(number);

  if (opens) return describe(open.emplace(open_as(verb, file, n)).info());
  if (!open) throw std::runtime_error("no terrain is open");
  uf::Cursor cursor = open->cursor();
  if (verb == "material") return describe(open->material(static_cast<uint16_t>(n.at(0))));
  if (verb == "layers") return text_of(layers_at(cursor, n.at(0), n.at(1)));
  if (verb == "points") return sweep(cursor, n, point_row);
  if (verb == "batches") return sweep(cursor, n, batch_row);
  if (verb == "contacts") return sweep(cursor, n, contact_row);
  if (verb == "turned") return sweep(cursor, n, turned_row);
  if (verb == "wheels") return sweep(cursor, n, soil_row);
  if (verb == "mobility") return mobility(*open, file, n);
  if (verb == "await") {
    cursor.wait(n.at(0), n.at(1), 1, 60);
    return text_of(layers_at(cursor, n[0], n[1]));
  }
  if (verb == "health") {
    const uf_health h = open->health();
    return text_of({1. * h.loader_alive, 1. * h.loader_starts, 1. * h.content_changed});
  }
  if (verb == "hazards") return describe(open->hazards());
  if (verb == "route") return route(*open, n);
  if (verb == "water") {
    const uf_sample ground = cursor.query(n.at(0), n.at(1), -uf::kTop);
    return roughly(ground.water_depth, 0.05) + text_of({1. * ground.overlay, ground.friction});
  }
  if (verb == "events") {
    open->load_events(file);
  } else if (verb == "generation") {
    open->advance_to_generation(static_cast<uint32_t>(n.at(0)));
  } else if (verb == "crater") {
    auto event = uf::sized<uf_event>();
    event.kind = UF_EVENT_CRATER, event.given = UF_GIVEN_AT | UF_GIVEN_RADIUS | UF_GIVEN_DEPTH;
    event.at[0] = n.at(0), event.at[1] = n.at(1), event.radius = n.at(2), event.depth = n.at(3);
    open->apply(event);
  } else {
    throw std::runtime_error("there is no such question");
  }
  return text_of({1. * open->generation()});
}

}  // namespace

int main() {
  std::optional<uf::Terrain> terrain;
  for (std::string line; std::getline(std::cin, line);) {
    if (!line.empty() && line[0] != '#') {
      line = line.substr(0, line.find(" =>"));
      try {
        line += " =>" + answer(terrain, line);
      } catch (const std::exception& error) {
        std::cerr << line << ": " << error.what() << '\n';
        return 1;
      }
    }
    std::cout << line << '\n';
  }
}
