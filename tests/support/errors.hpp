// Lets a test look at the message of a refusal.
#pragma once

#include <string>

#include "base/error.hpp"

namespace underfoot::testing {

/// The message of the Error that `action` throws, or "no error".
template <class Action>
std::string error_of(Action&& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace underfoot::testing
