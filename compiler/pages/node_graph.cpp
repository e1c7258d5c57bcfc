#include "compiler/pages/node_graph.hpp"

#include <array>
#include <bit>
#include <cstdlib>
#include <limits>
#include <optional>

#include "compiler/pages/links.hpp"
#include "format/page.hpp"

namespace underfoot {
namespace {

constexpr double kLeastBreak = 0.004;

template <class Visit>
void for_each_layer(LayerSet layers, Visit&& visit) {
  for (unsigned left = layers; left != 0; left &= left - 1) visit(std::countr_zero(left));
}

/// A facet of a cell that reads the post in hand.
struct Reader {
  int32_t i, j;
  uint32_t facet;
  size_t group;  ///< Leads to the first reader on the same surface.
};

class NodeMaker {
 public:
  NodeMaker(BuildInput input, const Surroundings& around, const Mask& cells)
      : samples_(sample_cells(input, around, cells)),
        linked_(link_cells(samples_, cells, highest_bridged_step(input, around.level()))),
        spacing_(input.lattice.spacing(around.level())) {
    graph_.apron = around.apron();
    graph_.facet_nodes.assign(
        samples_.cells.surfaces.size() * static_cast<size_t>(graph_.reach().area()),
        NodeGraph::kNoNode);
    graph_.nodes.reserve(samples_.posts.surfaces.size());
  }

  NodeGraph run(const Mask& posts) {
    for_each_in(posts, [&](int32_t i, int32_t j) {
      const CellRect window = readers_of(i, j, graph_.apron);
      bool regular = true;
      for_each_in(window, [&](int32_t x, int32_t y) { regular &= linked_.regular(x, y) != 0; });
      regular ? add_regular_nodes(i, j, window) : add_nodes(i, j, window);
    });
    graph_.cells = std::move(samples_.cells);
    return std::move(graph_);
  }

 private:
  /// The same as add_nodes(), but quicker, for a post with no step or rim around it.
  void add_regular_nodes(int32_t i, int32_t j, const CellRect& window) {
    const SampledColumn& post = samples_.posts.grid(i, j);
    for (int layer = 0; layer < post.count; ++layer) {
      const auto node = static_cast<uint32_t>(graph_.nodes.size());
      const SurfacePoint own = samples_.posts.spot(post, layer);
      graph_.nodes.push_back({i, j, own.surface.z, own});
      for_each_in(window, [&](int32_t x, int32_t y) {
        graph_.facet_nodes[graph_.slot(samples_.cells.grid(x, y).first + layer, i - x, j - y)] =
            node;
      });
    }
  }

  void add_nodes(int32_t i, int32_t j, const CellRect& window) {
    group_readers(window);
    for (size_t group = 0; group < readers_.size(); ++group) {
      if (readers_[group].group != group) continue;
      const std::optional<Node> own = own_node(i, j, group);
      for (const Reader& reader : readers_) {
        if (reader.group != group) continue;
        graph_.facet_nodes[graph_.slot(reader.facet, i - reader.i, j - reader.j)] =
            static_cast<uint32_t>(graph_.nodes.size());
      }
      graph_.nodes.push_back(own ? *own : extrapolated_node(i, j, group));
    }
  }

  size_t group_of(size_t reader) const {
    while (readers_[reader].group != reader) reader = readers_[reader].group;
    return reader;
  }

  /// Groups the facets in `window` that are linked through it. Two linked cells then share every
  /// post that both read, whatever else is linked: that is why a surface cannot crack.
  void group_readers(const CellRect& window) {
    readers_.clear();
    std::array<std::array<size_t, 4>, 4> first{};
    for_each_in(window, [&](int32_t x, int32_t y) {
      const SampledColumn& sampled = samples_.cells.grid(x, y);
      first[y - window.y0][x - window.x0] = readers_.size();
      for (uint32_t facet = sampled.first; facet < sampled.first + sampled.count; ++facet) {
        readers_.push_back({x, y, facet, readers_.size()});
      }
    });
    for (size_t k = 0; k < readers_.size(); ++k) {
      const auto unite = [&](int32_t x, int32_t y, LayerSet layers) {
        if (!window.contains(x, y)) return;
        for_each_layer(layers, [&](int layer) {
          const size_t a = group_of(k), b = group_of(first[y - window.y0][x - window.x0] + layer);
          readers_[std::max(a, b)].group = std::min(a, b);
        });
      };
      const Reader& reader = readers_[k];
      unite(reader.i + 1, reader.j, linked_.links[reader.facet].east);
      unite(reader.i, reader.j + 1, linked_.links[reader.facet].north);
    }
    for (size_t k = 0; k < readers_.size(); ++k) readers_[k].group = group_of(k);
  }

  SurfacePoint spot_of(const Reader& reader) const {
    return {samples_.cells.grid(reader.i, reader.j).at, samples_.cells.surfaces[reader.facet]};
  }

  /// The post's own surface that a group continues into best, if there is one.
  std::optional<Node> own_node(int32_t i, int32_t j, size_t group) const {
    std::optional<Node> best;
    double least = std::numeric_limits<double>::infinity();
    for (const Reader& reader : readers_) {
      const int x = i - reader.i, y = j - reader.j;
      if (reader.group != group || !CellRect{0, 0, 2, 2}.contains(x, y)) continue;
      for_each_layer(linked_.links[reader.facet].corners[2 * y + x], [&](int layer) {
        const SampledColumn& post = samples_.posts.grid(i, j);
        const SurfacePoint own = samples_.posts.spot(post, layer);
        const double miss = mismatch(spot_of(reader), own);
        if (best && miss >= least) return;
        least = miss;
        // A post that was sampled from under a later source does not lie on the combined surface.
        const bool covered = post.source != samples_.cells.grid(reader.i, reader.j).source;
        best = Node{i, j, own.surface.z, covered ? spot_of(reader) : own};
      });
    }
    return best;
  }

  /// Follows a facet to `target`, on the plane that best fits the corners that it reaches. Its own
  /// gradient may be that of one cobble, so it counts only where the corners say nothing.
  double follow(const Reader& reader, Point target) const {
    const SurfacePoint spot = spot_of(reader);
    const double trust = 1e-4 * spacing_ * spacing_;
    double xx = trust, xy = 0, yy = trust;
    double xz = trust * spot.surface.dzdx, yz = trust * spot.surface.dzdy;
    for (int corner = 0; corner < 4; ++corner) {
      const SampledColumn& post = samples_.posts.grid(reader.i + corner % 2, reader.j + corner / 2);
      for_each_layer(linked_.links[reader.facet].corners[corner], [&](int layer) {
        const SurfacePoint reached = samples_.posts.spot(post, layer);
        // A low kerb is drawn as a slope across one cell, and that slope must not be extrapolated.
        if (!is_continuous(*post.source, spot, reached, kLeastBreak)) return;
        const double dx = post.at.x - spot.at.x, dy = post.at.y - spot.at.y;
        const double dz = reached.surface.z - spot.surface.z;
        xx += dx * dx;
        xy += dx * dy;
        yy += dy * dy;
        xz += dx * dz;
        yz += dy * dz;
      });
    }
    const double rise =
        (yy * xz - xy * yz) * (target.x - spot.at.x) + (xx * yz - xy * xz) * (target.y - spot.at.y);
    return spot.surface.z + rise / (xx * yy - xy * xy);
  }

  /// The mean of where the group's nearest facets lead.
  Node extrapolated_node(int32_t i, int32_t j, size_t group) const {
    const Point post = samples_.posts.grid(i, j).at;
    Node node{i, j, 0, {}};
    int nearest = std::numeric_limits<int>::max(), count = 0;
    for (const Reader& reader : readers_) {
      // A filled cell must not bend a real one. Every distance is even, so adding 1 for a filled
      // cell makes it lose ties and nothing else.
      const bool made_up = (samples_.cells.surfaces[reader.facet].flags & cell::kFilled) != 0;
      const int distance =
          std::abs(2 * (reader.i - i) + 1) + std::abs(2 * (reader.j - j) + 1) + (made_up ? 1 : 0);
      if (reader.group != group || distance > nearest) continue;
      if (distance < nearest) {
        nearest = distance;
        count = 0;
        node = {i, j, 0, spot_of(reader)};
      }
      node.z += (follow(reader, post) - node.z) / ++count;
    }
    return node;
  }

  CellSamples samples_;
  LinkedCells linked_;
  double spacing_;
  NodeGraph graph_;
  std::vector<Reader> readers_;
};

}  // namespace

NodeGraph make_node_graph(BuildInput input, const Surroundings& around, const Mask& wanted) {
  const int apron = around.apron();
  const Mask posts = widened(wanted, apron, 1 + apron);
  return NodeMaker(input, around, widened(posts, 1 + apron, apron)).run(posts);
}

}  // namespace underfoot
