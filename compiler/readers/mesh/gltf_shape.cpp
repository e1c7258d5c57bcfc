#include "compiler/readers/mesh/gltf_shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace underfoot::mesh::gltf {
namespace {

Vec3 vector_at(const std::vector<double>& values, size_t index) {
  return {values[3 * index], values[3 * index + 1], values[3 * index + 2]};
}

class ShapeReader {
 public:
  ShapeReader(const tinygltf::Primitive& primitive, const std::string& place, Data& data)
      : primitive_(primitive), place_(place), data_(data), document_(data.document()) {}

  Shape read(const Pose& pose) {
    const bool compressed = primitive_.extensions.contains(kDraco);
    if (compressed) draco_ = decode_draco(primitive_, place_, data_);
    const std::vector<double>& positions = attribute("POSITION", TINYGLTF_TYPE_VEC3);
    count_ = positions.size() / 3;
    shape_.corners = compressed ? std::move(draco_.corners) : triangles();
    keep_used(positions);
    morph(pose.weights);
    if (!pose.joints.empty() && primitive_.attributes.contains("JOINTS_0")) skin(pose.joints);
    return std::move(shape_);
  }

 private:
  /// An accessor with no data is all zeros, which would make the triangles vanish in silence.
  int with_data(int index, const std::string& use) const {
    const tinygltf::Accessor& accessor = document_.model.accessors[index];
    if (accessor.bufferView < 0 && !accessor.sparse.isSparse && accessor.count > 0)
      document_.fail(place_, fmt::format("accessors[{}], its {}, has no data", index, use));
    return index;
  }

  const std::vector<double>& attribute(const std::string& name, int type) {
    if (draco_.attributes.contains(name)) return draco_.attributes[name];
    if (!primitive_.attributes.contains(name)) document_.fail(place_, "it has no " + name);
    return data_.shared(with_data(primitive_.attributes.at(name), name), type);
  }

  void check_count(const std::vector<double>& values, size_t width, const std::string& what) const {
    if (values.size() == count_ * width) return;
    document_.fail(place_, fmt::format("it has {} vertices, and its {} has {}", count_, what,
                                       values.size() / width));
  }

  [[noreturn]] void fail_for_vertex(double index) const {
    document_.fail(place_, fmt::format("it uses vertex {}, and has only {}", index, count_));
  }

  std::vector<uint32_t> triangles() {
    std::vector<double> indices;
    double restart = NAN;
    if (primitive_.indices < 0) {
      indices.resize(count_);
      std::iota(indices.begin(), indices.end(), 0.0);
    } else {
      indices = data_.read(with_data(primitive_.indices, "indices"), TINYGLTF_TYPE_SCALAR);
      const int type = document_.model.accessors[primitive_.indices].componentType;
      if (std::ranges::count(document_.model.extensionsUsed, kPrimitiveRestart) > 0)
        restart = std::ldexp(1, 8 * tinygltf::GetComponentSizeInBytes(type)) - 1;
    }
    std::vector<uint32_t> corners;
    const auto add = [&](size_t a, size_t b, size_t c) {
      for (const size_t i : {a, b, c}) corners.push_back(static_cast<uint32_t>(indices[i]));
    };
    for (size_t i = 0, first = 0; i < indices.size(); ++i) {
      if (indices[i] == restart) {
        first = i + 1;
        continue;
      }
      if (!(indices[i] >= 0 && indices[i] < count_)) fail_for_vertex(indices[i]);
      const size_t nth = i - first;
      if (nth < 2) continue;
      if (primitive_.mode == TINYGLTF_MODE_TRIANGLE_FAN) {
        add(first, i - 1, i);
      } else if (primitive_.mode == TINYGLTF_MODE_TRIANGLE_STRIP) {
        add(i - 2 + nth % 2, i - 1 - nth % 2, i);
      } else if (nth % 3 == 2) {
        add(i - 2, i - 1, i);
      }
    }
    return corners;
  }

  /// Primitives may share a long list of vertices, and each use a few.
  void keep_used(const std::vector<double>& positions) {
    std::vector<uint32_t> kept_as(count_, UINT32_MAX);
    for (uint32_t& corner : shape_.corners) {
      if (corner >= count_) fail_for_vertex(corner);
      if (kept_as[corner] == UINT32_MAX) {
        kept_as[corner] = used_.size();
        used_.push_back(corner);
        shape_.vertices.push_back(vector_at(positions, corner));
      }
      corner = kept_as[corner];
    }
  }

  void morph(std::span<const double> weights) {
    for (size_t t = 0; t < std::min(weights.size(), primitive_.targets.size()); ++t) {
      const auto target = primitive_.targets[t].find("POSITION");
      if (weights[t] == 0 || target == primitive_.targets[t].end()) continue;
      const std::vector<double> moves = data_.read(target->second, TINYGLTF_TYPE_VEC3);
      check_count(moves, 3, fmt::format("morph target {}", t));
      for (size_t i = 0; i < used_.size(); ++i)
        shape_.vertices[i] = stepped(shape_.vertices[i], vector_at(moves, used_[i]), weights[t]);
    }
  }

  void skin(const std::vector<Transform3>& joints) {
    std::vector<Vec3> sums(used_.size());
    std::vector<double> totals(used_.size());
    for (int set = 0; primitive_.attributes.contains(fmt::format("JOINTS_{}", set)); ++set) {
      const auto four_each = [&](const std::string& name) -> const std::vector<double>& {
        const std::vector<double>& values = attribute(name, TINYGLTF_TYPE_VEC4);
        check_count(values, 4, name);
        return values;
      };
      const std::vector<double>& which = four_each(fmt::format("JOINTS_{}", set));
      const std::vector<double>& weights = four_each(fmt::format("WEIGHTS_{}", set));
      for (size_t i = 0; i < used_.size(); ++i) {
        for (size_t k = size_t{4} * used_[i], end = k + 4; k < end; ++k) {
          if (weights[k] == 0) continue;
          if (!(which[k] >= 0 && which[k] < joints.size())) {
            document_.fail(place_, fmt::format("it uses joint {}, and its skin has only {}",
                                               which[k], joints.size()));
          }
          sums[i] = stepped(
              sums[i], joints[static_cast<size_t>(which[k])].point(shape_.vertices[i]), weights[k]);
          totals[i] += weights[k];
        }
      }
    }
    for (size_t i = 0; i < used_.size(); ++i) {
      if (!(totals[i] > 0)) {
        document_.fail(place_, fmt::format("its skin gives vertex {} no weight", used_[i]),
                       "weight every vertex, or export the mesh without its skin");
      }
      // Rounded weights do not add up to 1, which would move a vertex that is far from the origin.
      shape_.vertices[i] = {sums[i].x / totals[i], sums[i].y / totals[i], sums[i].z / totals[i]};
    }
    shape_.is_skinned = true;
  }

  const tinygltf::Primitive& primitive_;
  const std::string& place_;
  Data& data_;
  const Document& document_;
  DracoMesh draco_;
  size_t count_ = 0;            ///< Of the primitive's vertices.
  std::vector<uint32_t> used_;  ///< Which of them each of the shape's is.
  Shape shape_;
};

}  // namespace

Shape shape_of(const tinygltf::Primitive& primitive, const Pose& pose, const std::string& place,
               Data& data) {
  if (primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN)
    data.document().fail(place, fmt::format("mode {} is not one of glTF's", primitive.mode));
  if (primitive.mode < TINYGLTF_MODE_TRIANGLES || !primitive.attributes.contains("POSITION"))
    return {};
  return ShapeReader(primitive, place, data).read(pose);
}

}  // namespace underfoot::mesh::gltf
