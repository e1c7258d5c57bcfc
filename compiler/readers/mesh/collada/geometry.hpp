// A COLLADA geometry's polygons, and the controllers that move its vertices.
#pragma once

#include "compiler/readers/mesh/collada/document.hpp"
#include "compiler/readers/mesh/node_walk.hpp"

namespace underfoot::mesh::collada {

struct Geometry {
  StoredMesh mesh;
  std::vector<std::string> symbols;  ///< What each instance binds its materials to.
  Element skin;                      ///< Null if it has none.
};

/// Reads a <geometry>, or the one under a <controller>, with morphs at their stored weights. Throws
/// Error or NotRead.
Geometry read_geometry(const Document& document, Element element);

/// Where the joints of `instance`, an <instance_controller>, put a geometry that has a skin. Throws
/// Error or NotRead.
PlacedVertices skinned(const Document& document, const Geometry& geometry, Element instance);

/// Throws NotRead if `element` or its library states a unit or an up axis other than the file's.
/// The format allows that, but viewers disagree on what it does.
void check_asset(const Document& document, Element element);

}  // namespace underfoot::mesh::collada
