// What every call of the C API does at the boundary: errors become codes, and structs may be of an
// older or newer size.
#pragma once

#include <algorithm>
#include <cstring>
#include <new>

#include "base/error.hpp"
#include "base/os/thread.hpp"
#include "underfoot/underfoot.h"

namespace underfoot {

/// Keeps the message for uf_last_error(), and returns the code.
uf_result record_failure(Failure failure) noexcept;

/// For a real-time call, which must itself raise no floating-point exception and reach no
/// cancellation point.
template <class Action>
uf_result guarded_in_real_time(Action&& action) noexcept {
  try {
    action();
    return UF_OK;
  } catch (...) {
    return record_failure(current_failure());
  }
}

/// For every other call that can fail.
template <class Action>
uf_result guarded(Action&& action) noexcept {
  const os::Undisturbed undisturbed;
  return guarded_in_real_time(action);
}

[[noreturn]] void refuse_null(const char* call, const char* parameter);
[[noreturn]] void refuse_size(const char* call);

template <class Value>
Value& required(Value* pointer, const char* call, const char* parameter) {
  if (pointer == nullptr) refuse_null(call, parameter);
  return *pointer;
}

/// No struct will grow to this. A larger size is memory that was never set.
inline constexpr size_t kLargestStruct = 4096;

inline bool is_struct_size(size_t bytes) noexcept {
  return bytes > sizeof(size_t) && bytes <= kLargestStruct;
}

/// The members that the caller's struct has, and 0 for the others.
template <class Struct>
Struct read_sized(const Struct& given) noexcept {
  if (given.struct_size >= sizeof(Struct)) [[likely]]
    return given;
  Struct whole{};
  std::memcpy(&whole, &given, given.struct_size);
  return whole;
}

/// The same for a parameter. Throws Error if it is null, or if its struct_size is not set.
template <class Struct>
Struct read_required(const Struct* given, const char* call, const char* parameter) {
  if (!is_struct_size(required(given, call, parameter).struct_size)) refuse_size(call);
  return read_sized(*given);
}

/// Writes the members that the caller's struct has, and leaves its struct_size.
template <class Struct>
void write_sized(Struct value, Struct* out, const char* call) {
  value.struct_size = required(out, call, "out").struct_size;
  if (!is_struct_size(value.struct_size)) refuse_size(call);
  std::memcpy(out, &value, std::min(value.struct_size, sizeof value));
}

/// A struct that cannot be read is replaced by zeros, which the call then reports as bad input.
template <class Question, class Answer, class Ask>
uint32_t answer_sized(auto& cursor, const Question* question, Answer* out, Ask ask,
                      const char* call) {
  if (out == nullptr || !is_struct_size(out->struct_size)) return UF_BAD_INPUT;
  if (question != nullptr && question->struct_size == sizeof(Question) &&
      out->struct_size == sizeof(Answer)) [[likely]] {
    // The answer is made in place, because copying it would cost a tenth of a short call.
    new (out) Answer(ask(cursor, *question));
    out->struct_size = sizeof(Answer);
    return out->status;
  }
  const bool readable = question != nullptr && is_struct_size(question->struct_size);
  const Answer answer = ask(cursor, readable ? read_sized(*question) : Question{});
  write_sized(answer, out, call);
  return answer.status;
}

}  // namespace underfoot
