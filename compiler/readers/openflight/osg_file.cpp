#include "compiler/readers/openflight/osg_file.hpp"

#include <algorithm>
#include <osg/Billboard>
#include <osg/Geometry>
#include <osg/MatrixTransform>
#include <osg/Sequence>
#include <osg/Texture>
#include <osg/ValueObject>
#include <osgDB/FileNameUtils>
#include <osgDB/FileUtils>
#include <osgDB/Registry>
#include <osgSim/MultiSwitch>
#include <sstream>

#include "base/error.hpp"
#include "compiler/readers/input_file.hpp"

namespace underfoot::openflight {
namespace {

using ReadResult = osgDB::ReaderWriter::ReadResult;

/// Some models keep the finest level from showing until the viewer is this many metres away.
constexpr double kCloseBy = 10;

/// With these two, a texture is only its name: no file is looked for or opened.
struct AnyFileIsFound : osgDB::FindFileCallback {
  std::string findDataFile(const std::string& name, const osgDB::Options* /*options*/,
                           osgDB::CaseSensitivity /*sensitivity*/) override {
    return name;
  }
};

struct ImagesAreNames : osgDB::ReadFileCallback {
  ReadResult readImage(const std::string& name, const osgDB::Options* /*options*/) override {
    const osg::ref_ptr<osg::Image> image = new osg::Image;
    image->setFileName(osgDB::getSimpleFileName(name));
    return image.get();
  }
  ReadResult readObject(const std::string& /*name*/, const osgDB::Options* /*options*/) override {
    return ReadResult::FILE_NOT_FOUND;
  }
};

/// The last sheaf, or a new one if that looks different.
Sheaf& sheaf_for(const osg::Geode& geode, const osg::Geometry& geometry,
                 std::vector<Sheaf>& sheaves) {
  Sheaf look;
  if (const osg::StateSet* state = geode.getStateSet()) {
    if (const auto* material = state->getAttribute(osg::StateAttribute::MATERIAL)) {
      look.material = material->getName();
    }
    const auto* texture = state->getTextureAttribute(0, osg::StateAttribute::TEXTURE);
    if (const osg::Image* image = texture ? texture->asTexture()->getImage(0) : nullptr) {
      look.texture = image->getFileName();
    }
  }
  short code = 0;
  if (!geometry.getUserValue("<UA:SMC>", code)) geode.getUserValue("<UA:SMC>", code);
  look.surface_code = code;
  if (sheaves.empty() || sheaves.back().material != look.material ||
      sheaves.back().texture != look.texture || sheaves.back().surface_code != code) {
    sheaves.push_back(look);
  }
  return sheaves.back();
}

/// Calls `add` with the numbers of the corners of each polygon.
template <class Add>
void for_each_polygon(GLenum mode, size_t count, Add add) {
  if (mode == GL_TRIANGLE_STRIP) {
    for (size_t i = 0; i + 2 < count; ++i) add({i + i % 2, i + 1 - i % 2, i + 2});
  } else if (mode == GL_TRIANGLE_FAN) {
    for (size_t i = 1; i + 1 < count; ++i) add({0, i, i + 1});
  } else if (mode == GL_QUAD_STRIP) {
    for (size_t i = 0; i + 3 < count; i += 2) add({i, i + 1, i + 3, i + 2});
  } else if ((mode == GL_TRIANGLES || mode == GL_QUADS || mode == GL_POLYGON) && count >= 3) {
    std::vector<size_t> all(count);
    for (size_t i = 0; i < count; ++i) all[i] = i;
    add(all);
  }
}

/// OpenFlight's levels of detail are siblings, each with one range.
const osg::LOD* as_level(const osg::Node* node) {
  const osg::Transform* moved = node->asTransform();
  if (moved && moved->asMatrixTransform() && moved->getNumChildren() == 1) {
    node = moved->getChild(0);
  }
  return dynamic_cast<const osg::LOD*>(node);
}

float near_end(const osg::LOD& level) {
  return std::min(level.getMinRange(0), level.getMaxRange(0));
}

float far_end(const osg::LOD& level) {
  return std::max(level.getMinRange(0), level.getMaxRange(0));
}

bool is_switched_on(const osg::Group& group, unsigned child) {
  if (const auto* choice = dynamic_cast<const osgSim::MultiSwitch*>(&group)) {
    const auto& masks = choice->getSwitchSetList();
    const unsigned current = choice->getActiveSwitchSet();
    return current < masks.size() && child < masks[current].size() && masks[current][child];
  }
  return child == 0 || dynamic_cast<const osg::Sequence*>(&group) == nullptr;
}

}  // namespace

OsgFile read_osg_file(const std::filesystem::path& path, osg::Referenced* palettes) {
  static osgDB::ReaderWriter* const reader =
      osgDB::Registry::instance()->getReaderWriterForExtension("flt");
  if (reader == nullptr) {
    throw Error(path.string() + ": OpenSceneGraph lacks its plugin osgdb_openflight; install it");
  }
  OsgFile file{prepare_records(InputFile(path).read_from(0), path.string()), nullptr};
  const osg::ref_ptr<osgDB::Options> options = new osgDB::Options(
      "keepExternalReferences preserveFace preserveObject preserveNonOsgAttrsAsUserData "
      "noUnitsConversion noTextureAlphaForTransparancyBinning");
  options->setUserData(palettes);
  options->setFindFileCallback(new AnyFileIsFound);
  options->setReadFileCallback(new ImagesAreNames);
  std::istringstream stream(std::move(file.records.bytes));
  file.root = reader->readNode(stream, options.get()).getNode();
  if (!file.root) {
    throw Error(Fault::format, path.string() + ": OpenSceneGraph cannot read it; export it again");
  }
  return file;
}

void add_polygons(const osg::Geode& geode, const Records& records, std::vector<Sheaf>& sheaves) {
  if (geode.getNodeMask() == 0 || dynamic_cast<const osg::Billboard*>(&geode)) return;
  for (unsigned i = 0; i < geode.getNumDrawables(); ++i) {
    const osg::Geometry& geometry = *geode.getDrawable(i)->asGeometry();
    const osg::Array* array = geometry.getVertexArray();
    if (array == nullptr || geometry.getNumPrimitiveSets() == 0) continue;
    const auto* numbers = static_cast<const osg::Vec3f*>(array->getDataPointer());
    Sheaf* sheaf = nullptr;
    const auto add = [&](const std::vector<size_t>& corners) {
      if (sheaf == nullptr) sheaf = &sheaf_for(geode, geometry, sheaves);
      for (const size_t corner : corners) {
        const auto low = static_cast<size_t>(numbers[corner].x());
        const auto high = static_cast<size_t>(numbers[corner].y());
        sheaf->corners.push_back(records.vertices.at(high * kVertexNumberBase + low));
      }
      sheaf->sizes.push_back(corners.size());
    };
    for_each_polygon(geometry.getPrimitiveSet(0)->getMode(), array->getNumElements(), add);
  }
}

Shown shown_children(osg::Group& group, double units) {
  std::vector<osg::Node*> switched_on;
  std::vector<const osg::LOD*> levels;
  for (unsigned i = 0; i < group.getNumChildren(); ++i) {
    if (!is_switched_on(group, i)) continue;
    switched_on.push_back(group.getChild(i));
    if (const osg::LOD* level = as_level(group.getChild(i))) levels.push_back(level);
  }
  // The level inside a transform was judged with that transform's siblings.
  if (group.asTransform() && as_level(&group)) return {switched_on};

  Shown shown;
  for (osg::Node* child : switched_on) {
    if (const osg::LOD* level = as_level(child)) {
      const float near = near_end(*level);
      const bool close_by = near * (units > 0 ? units : 1) <= kCloseBy;
      // Ranges may overlap, so as to fade. One that reaches far beyond `near` is another object's.
      const auto takes_over = [&](const osg::LOD* other) {
        return near_end(*other) < near && far_end(*other) < far_end(*level) &&
               (!close_by || far_end(*other) <= 2 * near);
      };
      if (near > 0 && std::any_of(levels.begin(), levels.end(), takes_over)) continue;
      if (!close_by || !(far_end(*level) > 0)) {
        shown.only_from_afar = level;
        continue;
      }
    }
    shown.children.push_back(child);
  }
  return shown;
}

std::filesystem::path find_external(std::string reference,
                                    const std::vector<std::filesystem::path>& folders) {
  std::replace(reference.begin(), reference.end(), '\\', '/');
  std::error_code ignored;
  const bool absolute = reference.starts_with('/') || reference.find(':') == 1;
  if (reference.starts_with('/') && std::filesystem::is_regular_file(reference, ignored)) {
    return reference;
  }
  // Of another machine's absolute path, the longest tail that exists here is taken.
  for (size_t start = 0; start < reference.size(); ++start) {
    if (absolute ? start == 0 || reference[start - 1] != '/' : start > 0) continue;
    for (const std::filesystem::path& folder : folders) {
      std::filesystem::path exact = folder / reference.substr(start);
      if (std::filesystem::is_regular_file(exact, ignored)) return exact;
      const std::string found =
          osgDB::findFileInDirectory(reference.substr(start), folder, osgDB::CASE_INSENSITIVE);
      if (std::filesystem::is_regular_file(found, ignored)) return found;
    }
  }
  return {};
}

}  // namespace underfoot::openflight
