// Reads what is laid on a road or a junction: OpenCRG files and objects.
#pragma once

#include "compiler/readers/opendrive/document.hpp"
#include "compiler/readers/opendrive/network.hpp"

namespace underfoot::opendrive {

/// Of the objects that shape the surface, counting every repeat.
inline constexpr size_t kMaxObjectCorners = 1'000'000;

/// Those in the <surface> of a road or a junction.
std::vector<CrgRecord> read_crgs(Document& document, Element owner);

class ObjectReader {
 public:
  ObjectReader(Document& document, Network& network) : document_(document), network_(network) {}

  /// Gives the network the copies of each <object> of `parent` that shapes the surface of `road`.
  void read(Element parent, const Road& road);

 private:
  /// Where one copy stands, and how large it is.
  struct Copy {
    double s, t, length, width, height, radius, z_offset;
  };

  void read_object(Element object, const Road& road);
  void add_copy(Element object, const Road& road, const Copy& first, const Copy& copy);
  void add_ribbon(Element object, const Road& road, const Copy& from, const Copy& to);
  void add(Element object, Object copy);

  Document& document_;
  Network& network_;
  size_t corners_ = 0;
};

}  // namespace underfoot::opendrive
