// The C API's queries.
#include "runtime/api/boundary.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/query/batch_query.hpp"
#include "runtime/query/general_query.hpp"

using namespace underfoot;

uint32_t uf_query(uf_cursor* cursor, double x, double y, double z_ref, uf_sample* out) {
  return cursor->query(*cursor, x, y, z_ref, *out);
}

uint32_t uf_query_batch(uf_cursor* cursor, size_t n, const double* x, const double* y,
                        const double* z_ref, const uf_samples* out) {
  if (n == 0) return 0;
  if (x == nullptr || y == nullptr || out == nullptr || !is_struct_size(out->struct_size)) {
    return UF_BAD_INPUT;
  }
  return query_batch(*cursor, n, x, y, z_ref, read_sized(*out));
}

size_t uf_query_all(uf_cursor* cursor, double x, double y, uf_sample* out, size_t capacity) {
  return query_all(*cursor, x, y, out, capacity);
}
