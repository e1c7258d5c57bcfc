// Opens a layout again and again as it is edited, reading only the files whose keys have changed.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "layout-tool/server/fence.hpp"

namespace underfoot::tool {

struct Message {
  bool is_warning = false;
  std::string text;
};

struct SourceExtent {
  Box own_bounds;                 ///< Before it is placed.
  bool is_georeferenced = false;  ///< It is a network whose file says where on Earth it lies.
  bool is_cloud = false;          ///< Only its points tell whether a text file is one.
  double own_spacing = 0;         ///< Of a raster or a cloud; 0 for any other source.
};

struct ShownScene {
  Scene scene;                        ///< Its layout has no zones and no tolerance.
  int version = 0;                    ///< Differs from that of any other.
  bool is_sketch = false;             ///< Its large rasters are thinned, and it has no land cover.
  std::vector<SourceExtent> extents;  ///< Of each source.
  /// Those of each source, and then the rest.
  std::vector<std::vector<Message>> messages;
};

/// Thread-safe. Every call throws Error on failure.
class SceneCache {
 public:
  explicit SceneCache(const Fence& fence) : fence_(fence) {}

  std::shared_ptr<const ShownScene> open(const Layout& layout, Reporter& reporter);
  /// The surfaces of `layout`, which may lack its land cover. What is shown stays as it is.
  SourcePtr surfaces_of(const Layout& layout, Reporter& reporter);
  /// Where the last source of `layout` lies. What is shown stays as it is.
  SourceExtent extent_of_last(const Layout& layout, Reporter& reporter);
  /// If nothing is shown yet and `layout` has a large raster, shows a sketch within a second.
  void sketch(const Layout& layout, Reporter& reporter);
  /// The last that opened; null if none has.
  std::shared_ptr<const ShownScene> shown() const;
  /// Makes the next open() read everything anew.
  void forget();

 private:
  class Opener;
  struct Kept {
    OpenedSource source;
    std::shared_ptr<const LandCover> cover;
    Crs crs;  ///< The database's, once this was open. So too are the materials.
    std::vector<Material> materials;
    std::vector<Message> messages;
  };

  std::unique_lock<std::timed_mutex> wait_for_turn(Reporter& reporter);
  std::shared_ptr<const ShownScene> show(ShownScene scene, std::string key, int era);

  const Fence& fence_;
  std::timed_mutex opening_;  ///< Guards the next two.
  std::map<std::string, Kept> kept_;
  int kept_era_ = 0;

  mutable std::mutex mutex_;
  std::shared_ptr<const ShownScene> shown_;
  std::string shown_key_;
  int versions_ = 0, era_ = 0;  ///< forget() begins an era.
};

}  // namespace underfoot::tool
