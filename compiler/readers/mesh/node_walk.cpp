#include "compiler/readers/mesh/node_walk.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text/words.hpp"

namespace underfoot::mesh {

PlacedVertices placed_by(const Transform3& transform, std::vector<Vec3> vertices) {
  for (Vec3& v : vertices) v = transform.point(v);
  return {std::move(vertices), transform.mirrors()};
}

void NodeWalk::enter(std::string node_name) {
  constexpr size_t kMostNodes = 10'000'000;
  if (names_.size() >= kMaxDepth) {
    throw Error(fmt::format("{}: nodes nest deeper than the limit of {}; flatten the model", file_,
                            kMaxDepth));
  }
  if (++nodes_ > kMostNodes) {
    throw Error(fmt::format(
        "{}: its instances make more nodes than the limit of {}; export the ground alone", file_,
        kMostNodes));
  }
  names_.push_back(std::move(node_name));
  count_work(1);
}

void NodeWalk::add(const StoredMesh& mesh, const PlacedVertices& placed,
                   const std::vector<NodeMaterial>& materials) {
  const size_t first = model_.vertices.size(), count = placed.vertices.size();
  if (std::max(first + count, model_.corners.size() + mesh.corners.size()) > 3 * kMaxTriangles) {
    throw Error(fmt::format(
        "{}: its instances make more triangles than the limit of {}; export the ground alone",
        file_, kMaxTriangles));
  }
  model_.vertices.insert(model_.vertices.end(), placed.vertices.begin(), placed.vertices.end());
  if (mesh.in_floats) {
    for (const Vec3& v : mesh.vertices) {
      model_.largest_float =
          std::max({model_.largest_float, std::abs(v.x), std::abs(v.y), std::abs(v.z)});
    }
  }

  // The last of these is for polygons with no material.
  std::vector<std::optional<uint32_t>> parts(materials.size() + 1);
  uint32_t start = 0;
  for (const Polygon& polygon : mesh.polygons) {
    const size_t slot = std::min<size_t>(polygon.part, materials.size());
    std::optional<uint32_t>& part = parts[slot];
    if (!part) {
      part = static_cast<uint32_t>(model_.parts.size());
      const NodeMaterial material = slot < materials.size() ? materials[slot] : NodeMaterial{};
      model_.parts.push_back({names_, material.name});
      model_.parts.back().double_sided = material.double_sided;
      model_.parts.back().texture = material.texture;
      model_.parts.back().names.push_back(mesh.name);
    }
    for (uint32_t k = 0; start + k < polygon.end; ++k) {
      const uint32_t index = mesh.corners[placed.mirrored && k > 0 ? polygon.end - k : start + k];
      model_.corners.push_back(index < count ? first + index : UINT32_MAX);
    }
    model_.polygons.push_back({static_cast<uint32_t>(model_.corners.size()), *part});
    start = polygon.end;
  }
  count_work(mesh.polygons.size());
}

void NodeWalk::refuse(const NotRead& fault, const std::vector<std::string>& other_names) {
  Part& part = model_.parts.emplace_back(Part{names_, {}});
  part.names.insert(part.names.end(), other_names.begin(), other_names.end());
  part.refusal = fmt::format("{}: node {}: it is drawn with {}, which is not read; {}", file_,
                             excerpt(names_.back()), fault.what, fault.way_out);
}

Model NodeWalk::finish() {
  if (model_.parts.empty() && skipped_hidden_) {
    throw Error(Fault::format,
                file_ + ": all of its meshes are hidden; make the ground visible and export again");
  }
  return std::move(model_);
}

void NodeWalk::count_work(size_t items) {
  unreported_ += items;
  if (unreported_ < kItemsPerReport) return;
  unreported_ = 0;
  // How much the instances will come to is not known, but a report lets the user cancel.
  reporter_.progress("reading", 0, 1);
}

}  // namespace underfoot::mesh
