#include "compiler/readers/mesh/collada/geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "base/text/strings.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/mesh/collada/holes.hpp"

namespace underfoot::mesh::collada {
namespace {

constexpr const char* kExportPlain = "export it as a plain polygon mesh";

/// How many indices each corner or influence has.
size_t index_stride(const Document& document, Element owner) {
  size_t stride = 1;
  for (const Element input : owner.children("input"))
    stride = std::max(stride, document.count(input, "offset", 0) + 1);
  return stride;
}

size_t index_offset(const Document& document, Element owner, const char* semantic) {
  const Element input = owner.find_child_by_attribute("input", "semantic", semantic);
  if (!input) document.fail(owner, fmt::format("it has no input for {}", semantic));
  return document.count(input, "offset", 0);
}

/// Reads one of a mesh's lists of faces, such as <triangles>.
class FaceList {
 public:
  FaceList(const Document& document, Element list, Geometry& geometry)
      : document_(document),
        list_(list),
        mesh_(geometry.mesh),
        stride_(index_stride(document, list)),
        offset_(index_offset(document, list, "VERTEX")),
        slot_(static_cast<uint32_t>(geometry.symbols.size())) {
    geometry.symbols.emplace_back(list.attribute("material").value());
  }

  void read() {
    if (is(list_, "triangles") || is(list_, "polylist")) return read_counted();
    for (const Element child : list_.children()) {
      if (is(child, "ph")) read_with_holes(child);
      if (!is(child, "p")) continue;
      const std::vector<uint32_t> c = corners_of(child);
      if (is(list_, "polygons")) {
        add(c);
        continue;
      }
      for (size_t i = 2; i < c.size(); ++i) {
        add(is(list_, "trifans") ? std::array{c[0], c[i - 1], c[i]}
            : i % 2 == 0         ? std::array{c[i - 2], c[i - 1], c[i]}
                                 : std::array{c[i - 1], c[i - 2], c[i]});
      }
    }
  }

 private:
  std::vector<uint32_t> corners_of(Element element) const {
    const std::vector<uint32_t> indices = document_.indices(element);
    if (indices.size() % stride_ != 0)
      document_.fail(element, fmt::format("its indices do not come in sets of {}", stride_));
    std::vector<uint32_t> corners;
    for (size_t i = offset_; i < indices.size(); i += stride_) {
      if (indices[i] >= mesh_.vertices.size()) {
        document_.fail(element, fmt::format("it uses a vertex that is not among its mesh's {}",
                                            mesh_.vertices.size()));
      }
      corners.push_back(indices[i]);
    }
    return corners;
  }

  void add(std::span<const uint32_t> corners) {
    mesh_.corners.insert(mesh_.corners.end(), corners.begin(), corners.end());
    mesh_.polygons.push_back({static_cast<uint32_t>(mesh_.corners.size()), slot_});
  }

  void read_counted() {
    std::vector<uint32_t> corners;
    for (const Element p : list_.children("p")) {
      const std::vector<uint32_t> more = corners_of(p);
      corners.insert(corners.end(), more.begin(), more.end());
    }
    const std::vector<uint32_t> sizes = is(list_, "polylist")
                                            ? document_.indices(list_.child("vcount"))
                                            : std::vector<uint32_t>(corners.size() / 3, 3);
    if (std::accumulate(sizes.begin(), sizes.end(), size_t{0}) != corners.size() ||
        sizes.size() < document_.count(list_, "count", 0)) {
      document_.fail(list_, "its indices do not make the faces that it declares");
    }
    size_t start = 0;
    for (const uint32_t size : sizes) {
      add(std::span(corners).subspan(start, size));
      start += size;
    }
  }

  void read_with_holes(Element polygon) {
    std::vector<Ring> holes;
    for (const Element hole : polygon.children("h")) holes.push_back(corners_of(hole));
    const std::optional<Ring> ring =
        join_holes(mesh_.vertices, corners_of(polygon.child("p")), std::move(holes));
    if (!ring) {
      throw NotRead{"a polygon whose holes cross its rim or have too many corners",
                    "triangulate it before exporting"};
    }
    add(*ring);
  }

  const Document& document_;
  Element list_;
  StoredMesh& mesh_;
  size_t stride_, offset_;
  uint32_t slot_;
};

Geometry read_mesh(const Document& document, Element element) {
  check_asset(document, element);
  for (const char* other : {"brep", "convex_mesh"}) {
    if (element.child(other)) throw NotRead{fmt::format("a <{}>", other), kExportPlain};
  }
  Geometry geometry;
  geometry.mesh.name = name_of(element);
  const Element mesh = element.child("mesh");
  if (const Element vertices = mesh.child("vertices")) {
    const std::vector<double> n = document.items(document.source(vertices, "POSITION"), 3);
    for (size_t i = 0; i < n.size(); i += 3)
      geometry.mesh.vertices.push_back({n[i], n[i + 1], n[i + 2]});
  }
  for (const Element list : mesh.children()) {
    for (const char* tag : {"triangles", "polylist", "polygons", "tristrips", "trifans"}) {
      if (is(list, tag)) FaceList(document, list, geometry).read();
    }
  }
  return geometry;
}

void apply_morph(const Document& document, Element morph, std::vector<Vec3>& vertices) {
  const Element targets = morph.child("targets");
  const std::vector<std::string> ids = document.names(document.source(targets, "MORPH_TARGET"));
  const std::vector<double> weights = document.items(document.source(targets, "MORPH_WEIGHT"), 1);
  if (ids.size() != weights.size())
    document.fail(morph, "its targets and weights differ in number");
  const bool relative = trimmed(morph.attribute("method").value()) == "RELATIVE";
  const std::vector<Vec3> base = vertices;
  for (size_t i = 0; i < ids.size(); ++i) {
    if (weights[i] == 0) continue;
    const std::vector<Vec3> target =
        read_mesh(document, document.find("geometry", ids[i])).mesh.vertices;
    if (target.size() != base.size())
      document.fail(morph, fmt::format("its target {} does not fit its mesh", excerpt(ids[i])));
    for (size_t k = 0; k < base.size(); ++k)
      vertices[k] = stepped(vertices[k], relative ? target[k] : target[k] - base[k], weights[i]);
  }
}

/// A joint is named by its sid under one of the instance's skeletons, or else by its id or name.
Element find_joint(const Document& document, Element instance, const std::string& name) {
  std::vector<Element> roots;
  for (const Element skeleton : instance.children("skeleton"))
    roots.push_back(document.find("node", trimmed(skeleton.child_value())));
  roots.push_back(document.root().child("library_visual_scenes"));
  for (const char* attribute : {"sid", "id", "name"}) {
    const auto fits = [&](Element node) {
      return is(node, "node") && node.attribute(attribute).value() == name;
    };
    for (const Element root : roots) {
      if (const Element found = fits(root) ? root : root.find_node(fits)) return found;
    }
  }
  throw NotRead{"a skin whose joint " + excerpt(name) + " is missing", kExportPlain};
}

Transform3 joint_in_scene(const Document& document, Element node) {
  Transform3 world;
  for (; is(node, "node"); node = node.parent()) world = document.transform_of(node) * world;
  if (!is(node, "visual_scene"))
    throw NotRead{"a skin whose joints are in <library_nodes>", kExportPlain};
  return world;
}

}  // namespace

Geometry read_geometry(const Document& document, Element element) {
  const Element skin = element.child("skin");
  if (skin) element = document.follow(skin, "source", {"geometry", "controller"});
  const Element morph = element.child("morph");
  if (morph) element = document.follow(morph, "source", {"geometry", "controller"});
  if (!is(element, "geometry")) throw NotRead{"a chain of controllers", kExportPlain};
  Geometry geometry = read_mesh(document, element);
  if (morph) apply_morph(document, morph, geometry.mesh.vertices);
  geometry.skin = skin;
  return geometry;
}

PlacedVertices skinned(const Document& document, const Geometry& geometry, Element instance) {
  const Element skin = geometry.skin, joints = skin.child("joints");
  const Element shape = skin.child("bind_shape_matrix"), table = skin.child("vertex_weights");
  const PlacedVertices bound =
      placed_by(shape ? Document::matrix(document.numbers(shape, 16).data()) : Transform3(),
                geometry.mesh.vertices);
  const std::vector<std::string> names = document.names(document.source(joints, "JOINT"));
  const std::vector<double> unbind = document.items(document.source(joints, "INV_BIND_MATRIX"), 16);
  const std::vector<double> weights = document.items(document.source(table, "WEIGHT"), 1);
  const std::vector<uint32_t> counts = document.indices(table.child("vcount"));
  const std::vector<uint32_t> indices = document.indices(table.child("v"));
  const size_t stride = index_stride(document, table);
  const size_t joint_offset = index_offset(document, table, "JOINT");
  const size_t weight_offset = index_offset(document, table, "WEIGHT");
  if (unbind.size() != 16 * names.size() || counts.size() > bound.vertices.size() ||
      std::accumulate(counts.begin(), counts.end(), size_t{0}) > indices.size() / stride) {
    document.fail(skin, "its lists do not agree in length");
  }

  std::vector<Transform3> moves;
  moves.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    moves.push_back(joint_in_scene(document, find_joint(document, instance, names[i])) *
                    Document::matrix(&unbind[16 * i]));
  }
  PlacedVertices placed = bound;
  if (!moves.empty()) placed.mirrored = bound.mirrored != moves[0].mirrors();
  for (size_t vertex = 0, at = 0; vertex < counts.size(); ++vertex) {
    double total = 0;
    for (uint32_t i = 0; i < counts[vertex]; ++i, at += stride) {
      const uint32_t joint = indices[at + joint_offset], weight = indices[at + weight_offset];
      if (weight >= weights.size() || (joint >= moves.size() && joint != UINT32_MAX))
        document.fail(table, "it uses a joint or a weight that the skin lacks");
      if (!(weights[weight] > 0)) continue;
      const Vec3& rest = bound.vertices[vertex];
      Vec3& mean = placed.vertices[vertex];
      total += weights[weight];
      mean = stepped(mean, (joint == UINT32_MAX ? rest : moves[joint].point(rest)) - mean,
                     weights[weight] / total);
    }
  }
  return placed;
}

void check_asset(const Document& document, Element element) {
  const Element usual = document.root().child("asset");
  const auto metres = [&](Element asset) {
    return document.number(asset, asset.child("unit").attribute("meter").as_string("1"));
  };
  const auto up = [](Element asset) {
    return trimmed(asset.child("up_axis").text().as_string("Y_UP"));
  };
  for (const Element asset : {element.child("asset"), element.parent().child("asset")}) {
    if ((asset.child("unit") && std::abs(metres(asset) / metres(usual) - 1) > 1e-6) ||
        (asset.child("up_axis") && up(asset) != up(usual))) {
      throw NotRead{"an <asset> with a unit or an up axis other than the file's",
                    "export the scene with one unit and one up axis"};
    }
  }
}

}  // namespace underfoot::mesh::collada
