#include "underfoot/underfoot.h"

const char* uf_version(void) {
  return UNDERFOOT_VERSION;
}
