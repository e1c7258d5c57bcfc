/* A client for MSVC's target, in C or C++, with no C library. It opens the site of harness.py, and
 * exits with the number of the first line that finds a wrong answer. */
#include <underfoot/underfoot.h>

#ifdef __cplusplus
extern "C" {
#endif

__declspec(dllimport) void __stdcall ExitProcess(unsigned status);
int _fltused; /* The compiler refers to this wherever there are doubles. */

#define REQUIRE(condition) ((condition) ? (void)0 : ExitProcess(__LINE__))

void start(void) {
  static uf_wheel wheel;
  static uf_contact contact;
  static uf_route_request request;
  const double x = 500016, y = 4400032, z = 104;
  uf_terrain* terrain;
  uf_cursor* cursor;
  uf_route* route;
  uf_sample ground;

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
