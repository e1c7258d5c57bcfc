// The C API's wheel contact and ray cast.
#include "runtime/api/boundary.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/query/contact.hpp"
#include "runtime/query/ray.hpp"

using namespace underfoot;

namespace {

/// A struct that cannot be read is replaced by zeros, which the call then reports as bad input.
template <class Question, class Answer, class Ask>
uint32_t answer_sized(Cursor& cursor, const Question* question, Answer* out, Ask ask,
                      const char* call) {
  if (out == nullptr || !is_struct_size(out->struct_size)) return UF_BAD_INPUT;
  const bool readable = question != nullptr && is_struct_size(question->struct_size);
  const Answer answer = ask(cursor, readable ? read_sized(*question) : Question{});
  write_sized(answer, out, call);
  return answer.status;
}

}  // namespace

uint32_t uf_wheel_contact(uf_cursor* cursor, const uf_wheel* wheel, uf_contact* out) {
  return answer_sized(*cursor, wheel, out, wheel_contact, "uf_wheel_contact");
}

uint32_t uf_ray_cast(uf_cursor* cursor, const uf_ray* ray, uf_ray_hit* out) {
  return answer_sized(*cursor, ray, out, cast_ray, "uf_ray_cast");
}
