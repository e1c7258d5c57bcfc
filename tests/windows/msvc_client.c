/* A client for MSVC's target, in C or C++, with no C library. It opens the site of harness.py,
 * attaches to a server of it, and exits with the number of the first line that finds a fault. */
#include <underfoot/underfoot.h>

#ifdef __cplusplus
extern "C" {
#endif

__declspec(dllimport) void __stdcall ExitProcess(unsigned status);
__declspec(dllimport) int __stdcall MulDiv(int number, int numerator, int denominator);
int _fltused; /* The compiler refers to this wherever there are doubles. */

#define REQUIRE(condition) ((condition) ? (void)0 : ExitProcess(__LINE__))

static const double kX = 500016, kY = 4400032, kZ = 104;

/* Makes each real-time call at one place. Returns the statuses ORed. */
static uint32_t ask_at(uf_cursor* cursor, double x, double y) {
  static uf_sample surfaces[UF_MAX_SURFACES];
  static double xs[19], ys[19], zs[19];
  static uf_samples batch = {sizeof batch, zs, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
  static uf_wheel wheel = {sizeof wheel, {0, 0, 0}, {0, 1, 0}, 0.3, 0.2, UF_CONTACT_ENVELOPING};
  static uf_soil_wheel pressing = {sizeof pressing, {0, 0, 0}, {0, 1, 0}, {1, 0, 0}, 4, 0.3, 0.2};
  static uf_ray ray = {sizeof ray, {0, 0, 0}, {1, 0, -0.1}, 30, 0, 0};
  static uf_contact contact;
  static uf_soil_force force;
  static uf_ray_hit hit;
  uint32_t status = uf_query(cursor, x, y, 1000, surfaces);
  wheel.hub[0] = pressing.hub[0] = ray.origin[0] = x;
  wheel.hub[1] = pressing.hub[1] = ray.origin[1] = y;
  wheel.hub[2] = pressing.hub[2] = ray.origin[2] = surfaces[0].z + 0.25;
  contact.struct_size = sizeof contact, force.struct_size = sizeof force;
  hit.struct_size = sizeof hit;
  for (int i = 0; i < 19; ++i) xs[i] = x + i, ys[i] = y;

  uf_cursor_hint(cursor, x, y, 1, 1);
  uf_cursor_prefetch(cursor, x, y, 2);
  uf_cursor_ready(cursor);
  REQUIRE(uf_query_all(cursor, x, y, surfaces, UF_MAX_SURFACES) >= 1);
  status |= uf_query_batch(cursor, 19, xs, ys, NULL, &batch);
  status |= uf_wheel_contact(cursor, &wheel, &contact);
  status |= uf_soil_step(cursor, &pressing, 0.001, &force);
  return status | uf_ray_cast(cursor, &ray, &hit);
}

/* Asks on soil, in a crater, at the deck's edge, far away and outside. Nothing else calls MulDiv(),
 * so it marks the real-time calls in a trace. */
static void ask_in_real_time(uf_terrain* terrain) {
  uf_cursor* cursor;
  REQUIRE(uf_cursor_create(terrain, &cursor) == UF_OK);
  REQUIRE(uf_cursor_wait(cursor, kX, kY, 2, 60) == UF_OK);
  MulDiv(1, 1, 1);
  REQUIRE((ask_at(cursor, kX, kY) & (UF_BAD_INPUT | UF_OUTSIDE)) == 0);
  ask_at(cursor, kX + 14, kY);
  ask_at(cursor, kX + 84, kY + 80);
  ask_at(cursor, kX + 900, kY + 900);
  REQUIRE((ask_at(cursor, kX - 100, kY) & UF_OUTSIDE) != 0);
  MulDiv(1, 1, 1);
  uf_close(terrain);
}

void start(void) {
  static uf_options options;
  static uf_wheel wheel;
  static uf_contact contact;
  static uf_route_request request;
  const double x = kX, y = kY, z = kZ;
  uf_terrain* terrain;
  uf_cursor* cursor;
  uf_route* route;
  uf_sample ground;

  options.struct_size = sizeof options;
  options.mode = UF_MODE_REALTIME, options.soil_memory = 1 << 20;
  REQUIRE(uf_open("site.ufdb", &options, &terrain) == UF_OK);
  ask_in_real_time(terrain);
  REQUIRE(uf_attach("site", NULL, &terrain) == UF_OK);
  ask_in_real_time(terrain);

  /* This is "Gelände" in code page 1252, which is not UTF-8. */
  REQUIRE(uf_open("Gel\344nde.ufdb", NULL, &terrain) == UF_ERR_ARGUMENT);
  REQUIRE(uf_open("site.ufdb", NULL, &terrain) == UF_OK);
  REQUIRE(uf_cursor_create(terrain, &cursor) == UF_OK);
  REQUIRE(uf_query(cursor, x, y, 200, &ground) == 0);
  REQUIRE(ground.z == z && ground.material == UF_MATERIAL_FOREST && ground.status == 0);

  wheel.struct_size = sizeof wheel;
  wheel.hub[0] = x, wheel.hub[1] = y, wheel.hub[2] = z + 0.25, wheel.axle[1] = 1;
  wheel.radius = 0.3, wheel.width = 0.2;
  contact.struct_size = sizeof contact;
  REQUIRE(uf_wheel_contact(cursor, &wheel, &contact) == 0);
  REQUIRE(contact.penetration > 0.04 && contact.penetration < 0.06);
  REQUIRE(contact.material == UF_MATERIAL_FOREST);

  request.struct_size = sizeof request;
  request.from[0] = x, request.from[1] = y, request.to[0] = x + 30, request.to[1] = y;
  REQUIRE(uf_route_find(terrain, &request, &route) == UF_OK);
  REQUIRE(route->length >= 30 && route->length < 31 && route->x[0] == x);
  uf_route_free(route);
  uf_close(terrain);
  ExitProcess(0);
}

#ifdef __cplusplus
}
#endif
