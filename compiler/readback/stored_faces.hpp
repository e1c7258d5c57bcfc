// The mesh faces that a database keeps for rays.
#pragma once

#include <functional>

#include "format/database.hpp"

namespace underfoot {

/// Calls visit(page) for each page with cut cells that touches `box`, unless its level is below
/// `finest`. Throws Error if one is damaged.
void for_each_cut_page(const Database& database, const Box& box, int finest,
                       const std::function<void(const Page&)>& visit);

/// Calls visit(corners, face) once for each face of those pages, with the convex part of it that
/// lies over `box`.
void for_each_stored_face(
    const Database& database, const Box& box, int finest,
    const std::function<void(const std::vector<Vec3>&, const CutFace&)>& visit);

}  // namespace underfoot
