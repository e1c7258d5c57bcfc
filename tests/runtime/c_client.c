/* A client in C99, which keeps the public header honest. */
#include <math.h>

#include "underfoot/underfoot.h"

double height_from_c(const char* path, double x, double y) {
  uf_terrain* terrain = NULL;
  uf_cursor* cursor = NULL;
  uf_sample sample;
  double z = NAN;
  if (uf_open(path, NULL, &terrain) == UF_OK && uf_cursor_create(terrain, &cursor) == UF_OK &&
      uf_query(cursor, x, y, INFINITY, &sample) == 0) {
    z = sample.z;
  }
  uf_close(terrain);
  return z;
}
