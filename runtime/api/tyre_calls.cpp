// The C API's wheel contact and ray cast.
#include "runtime/api/boundary.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/query/contact.hpp"
#include "runtime/query/ray.hpp"

using namespace underfoot;

uint32_t uf_wheel_contact(uf_cursor* cursor, const uf_wheel* wheel, uf_contact* out) {
  return answer_sized(*cursor, wheel, out, wheel_contact, "uf_wheel_contact");
}

uint32_t uf_ray_cast(uf_cursor* cursor, const uf_ray* ray, uf_ray_hit* out) {
  return answer_sized(*cursor, ray, out, cast_ray, "uf_ray_cast");
}
