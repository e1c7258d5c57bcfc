// Carries a model from a helper program to the compiler. Both are of one release, on one machine.
#pragma once

#include <iosfwd>
#include <optional>

#include "compiler/readers/mesh/model.hpp"

namespace underfoot::mesh {

void write_model(const Model& model, std::ostream& out);
/// Empty if `in` is cut short, or was not written by this version of write_model().
std::optional<Model> read_model(std::istream& in);

}  // namespace underfoot::mesh
