// One OpenFlight file as OpenSceneGraph reads it, and what its nodes mean for the ground.
#pragma once

#include <filesystem>
#include <osg/Geode>
#include <osg/LOD>

#include "compiler/readers/openflight/branch.hpp"
#include "compiler/readers/openflight/records.hpp"

namespace underfoot::openflight {

struct OsgFile {
  Records records;
  osg::ref_ptr<osg::Node> root;  ///< External references are left as proxies.
};

/// `palettes` is the user data of the proxy that refers to it, or null. Throws Error.
OsgFile read_osg_file(const std::filesystem::path& path, osg::Referenced* palettes);

/// Adds the polygons of a face or mesh that is seen and does not turn to the viewer.
void add_polygons(const osg::Geode& geode, const Records& records, std::vector<Sheaf>& sheaves);

struct Shown {
  std::vector<osg::Node*> children;
  /// A level of detail that is left out although none of its siblings is finer, if there is one.
  const osg::LOD* only_from_afar = nullptr;
};

/// The children that a viewer sees from close by, at the start. `units` are the file's.
Shown shown_children(osg::Group& group, double units);

/// The file that `reference` names, as any system may have typed it. Empty if there is none.
std::filesystem::path find_external(std::string reference,
                                    const std::vector<std::filesystem::path>& folders);

}  // namespace underfoot::openflight
