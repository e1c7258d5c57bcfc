// Puts a page together from its draft, its sheets and its faces.
#pragma once

#include "compiler/pages/face_lists.hpp"
#include "compiler/pages/sheets.hpp"

namespace underfoot {

/// A cell that its sheets describe fully goes into them, and any other becomes a cut cell. Those
/// with no terrain and no face are left absent.
Page assemble_page(PageKey key, const Lattice& lattice, const Draft& draft,
                   const FieldSheets& sheets, const FaceLists& faces);

}  // namespace underfoot
