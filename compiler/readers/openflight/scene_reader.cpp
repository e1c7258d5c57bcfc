// Follows a database through its nodes and external references.
#include <fmt/format.h>

#include <map>
#include <osg/ProxyNode>
#include <osg/Transform>
#include <set>

#include "base/error.hpp"
#include "base/text/words.hpp"
#include "compiler/readers/openflight/osg_file.hpp"

namespace underfoot::openflight {
namespace {

namespace fs = std::filesystem;
using BranchPtr = std::shared_ptr<const Branch>;

constexpr size_t kMaxFileDepth = 64;

BranchPtr finished(Branch branch) {
  for (const Sheaf& sheaf : branch.sheaves) {
    branch.weight += static_cast<double>(sheaf.corners.size() - 2 * sheaf.sizes.size());
  }
  for (const BranchPtr& child : branch.children) {
    branch.weight += child->weight;
    branch.height = std::max(branch.height, child->height + 1);
  }
  branch.weight *= branch.replicas + 1;
  return std::make_shared<const Branch>(std::move(branch));
}

BranchPtr find_branch(const BranchPtr& branch, const std::string& name,
                      std::set<const Branch*>& seen) {
  if (!seen.insert(branch.get()).second) return nullptr;
  // A node's own matrix is in a parent with no name.
  const bool only_moves_it = branch->name.empty() && branch->sheaves.empty() &&
                             branch->children.size() == 1 && branch->children[0]->name == name;
  if (branch->name == name || only_moves_it) return branch;
  for (const BranchPtr& child : branch->children) {
    if (BranchPtr found = find_branch(child, name, seen)) return found;
  }
  return nullptr;
}

/// A node's matrix and count of replicas are in the transform that OpenSceneGraph puts above it.
void read_transform(const osg::Transform& transform, Branch& branch) {
  osg::Matrix m;
  transform.computeLocalToWorldMatrix(m, nullptr);
  const auto row = [&](int k) { return Vec3{m(k, 0), m(k, 1), m(k, 2)}; };
  branch.transform = {row(0), row(1), row(2), row(3)};
  if (transform.asMatrixTransform() && transform.getNumChildren() == 1) {
    const osg::Node& moved = *transform.getChild(0);
    if (moved.getNumDescriptions() > 0) branch.replicas = std::stoi(moved.getDescription(0));
  }
}

class SceneReader {
 public:
  Scene read(const fs::path& path) {
    const Loaded loaded = load(path, nullptr);
    return {loaded.root, loaded.units, warnings_};
  }

 private:
  struct Loaded {
    BranchPtr root;
    double units = 0;
  };
  /// A file that is being read.
  struct Visit {
    fs::path path;
    OsgFile file;
    std::map<const osg::Node*, BranchPtr> branches = {};
    std::map<fs::path, Loaded> externals = {};
  };

  Loaded load(const fs::path& path, osg::Referenced* palettes) {
    check_chain(path);
    Visit visit{path, read_osg_file(path, palettes)};
    const Records& records = visit.file.records;
    warnings_.insert(warnings_.end(), records.warnings.begin(), records.warnings.end());
    chain_.push_back(path);
    Loaded loaded{convert(*visit.file.root, visit), records.units};
    chain_.pop_back();
    return loaded;
  }

  void check_chain(const fs::path& next) const {
    for (auto earlier = chain_.begin(); earlier != chain_.end(); ++earlier) {
      if (!fs::equivalent(*earlier, next)) continue;
      std::string circle;
      for (; earlier != chain_.end(); ++earlier) circle += earlier->filename().string() + " > ";
      throw Error(fmt::format("{}: its external references run in a circle, {}{}; remove one",
                              chain_.back().string(), circle, next.filename().string()));
    }
    if (chain_.size() >= kMaxFileDepth) {
      throw Error(
          fmt::format("{}: external references nest deeper than the limit of {} files; "
                      "refer to them from fewer",
                      chain_.back().string(), kMaxFileDepth));
    }
  }

  void check_depth(int levels_below, const Visit& visit) const {
    if (depth_ + levels_below <= kMaxNodeDepth) return;
    throw Error(fmt::format("{}: nodes nest deeper than the limit of {}; flatten it",
                            visit.path.string(), kMaxNodeDepth));
  }

  BranchPtr convert(osg::Node& node, Visit& visit) {
    BranchPtr& known = visit.branches[&node];
    check_depth(known ? known->height : 1, visit);
    if (known) return known;
    ++depth_;
    Branch branch;
    if (const osg::Geode* geode = node.asGeode()) {
      add_polygons(*geode, visit.file.records, branch.sheaves);
    } else if (auto* proxy = dynamic_cast<osg::ProxyNode*>(&node)) {
      add_external(*proxy, visit, branch);
    } else if (osg::Group* group = node.asGroup()) {
      if (node.getName() != "LOD child0") branch.name = node.getName();
      if (node.asTransform()) read_transform(*node.asTransform(), branch);
      add_children(*group, visit, branch);
    }
    --depth_;
    return known = finished(std::move(branch));
  }

  void add_children(osg::Group& group, Visit& visit, Branch& branch) {
    const Shown shown = shown_children(group, visit.file.records.units);
    if (shown.only_from_afar != nullptr && !std::exchange(warned_of_levels_, true)) {
      warnings_.push_back(fmt::format(
          "{}: level of detail {} is not seen from close by and has no finer sibling; "
          "it is left out, as are any like it. If it is ground, make it switch out at 0",
          visit.path.string(), excerpt(shown.only_from_afar->getName())));
    }
    for (osg::Node* child : shown.children) {
      // Faces join their parent, as long as that keeps the file's order.
      if (child->asGeode() != nullptr && branch.children.empty()) {
        add_polygons(*child->asGeode(), visit.file.records, branch.sheaves);
      } else {
        branch.children.push_back(convert(*child, visit));
      }
    }
  }

  /// A reference is a path, perhaps followed by one of its nodes: "town.flt<bridge>".
  void add_external(osg::ProxyNode& proxy, Visit& visit, Branch& branch) {
    std::string reference = proxy.getFileName(0), node;
    if (const size_t at = reference.find('<'); at != std::string::npos && reference.back() == '>') {
      node = reference.substr(at + 1, reference.size() - at - 2);
      reference.resize(at);
    }
    branch.name = reference.substr(reference.find_last_of("/\\") + 1);
    const auto folder_of = [](const fs::path& file) { return fs::absolute(file).parent_path(); };
    const fs::path path = find_external(reference, {folder_of(visit.path), folder_of(chain_[0])});
    const auto lacks = [&](const std::string& what) {
      branch.missing = fmt::format("{}: it refers to {}, {}", visit.path.string(),
                                   excerpt(proxy.getFileName(0)), what);
    };
    if (path.empty()) return lacks("which is not there");

    Loaded& loaded = visit.externals[path];
    if (!loaded.root) loaded = load(path, proxy.getUserData());
    std::set<const Branch*> seen;
    const BranchPtr child = node.empty() ? loaded.root : find_branch(loaded.root, node, seen);
    if (!child) return lacks("but that file shows no such node");
    check_depth(child->height, visit);
    branch.children.push_back(child);

    const double own = visit.file.records.units;
    if (loaded.units == own) return;
    if (loaded.units == 0 || own == 0) {
      throw Error(Fault::format, (own == 0 ? visit.path : path).string() +
                                     ": its header has an unknown unit; export it again");
    }
    const double scale = loaded.units / own;
    branch.transform = mesh::Transform3::scale({scale, scale, scale});
  }

  std::vector<fs::path> chain_;  ///< The files from the first to the one in hand.
  int depth_ = 0;
  std::vector<std::string> warnings_;
  bool warned_of_levels_ = false;
};

}  // namespace

Scene read_scene(const fs::path& path) {
  return SceneReader().read(path);
}

}  // namespace underfoot::openflight
