// Which faces pass over each cell of a page.
#pragma once

#include "compiler/pages/cell_cutter.hpp"

namespace underfoot {

struct FaceLists {
  struct OfCell {
    std::vector<uint32_t> faces;  ///< Ascending.
    float error = 0;              ///< As CutCell::face_error.
  };

  std::vector<MeshFace> faces;  ///< Each once, with its material.
  std::vector<OfCell> cells;    ///< Empty if there is no face.
};

/// A cell with more than `most` faces keeps the largest. Throws Error for a height past the limit.
FaceLists list_faces(BuildInput input, const PageFrame& frame, std::span<const ZonePart> parts,
                     size_t most);

}  // namespace underfoot
