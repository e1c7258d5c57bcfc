#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>

#include "compiler/export/file_pair.hpp"
#include "compiler/export/mesh_files.hpp"
#include "compiler/readback/relief.hpp"

namespace underfoot {
namespace {

/// A name in OBJ ends at a space, and '#' begins a comment.
std::string word_for(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return c <= ' ' || c == '#' || c == '\\'; },
      '_');
  return name;
}

}  // namespace

std::filesystem::path write_obj(const std::filesystem::path& path, const SurfaceMesh& mesh,
                                const TerrainDescription& terrain) {
  const std::string library_name = word_for(path.stem().string()) + ".mtl";
  std::filesystem::path library_path = path.parent_path() / library_name;
  ReplacingFile file(path), library(library_path);
  fmt::memory_buffer text;
  const auto out = std::back_inserter(text);
  const auto flush = [&](size_t from) {
    if (text.size() < from) return;
    file.append(text.data(), text.size());
    text.clear();
  };
  constexpr size_t kChunk = 1 << 20;

  fmt::format_to(out, "# Underfoot terrain: metres, x east, y north, z up\nmtllib {}\no terrain\n",
                 library_name);
  // Rounding to micrometres makes the numbers shorter, and quicker to print.
  const auto fine = [](double value) { return std::round(value * 1e6) / 1e6 + 0.0; };
  const auto rough = [](float value) { return std::round(value * 1e4) / 1e4 + 0.0; };
  for (const auto& [x, y, z, normal] : mesh.vertices) {
    fmt::format_to(out, FMT_COMPILE("v {} {} {}\nvn {} {} {}\n"), fine(x), fine(y), fine(z),
                   rough(normal[0]), rough(normal[1]), rough(normal[2]));
    flush(kChunk);
  }
  for (const auto& [id, triangles] : mesh.triangles) {
    const std::string name = word_for(terrain.materials[id].name);
    const Colour colour = material_colour(id);
    library.append(fmt::format("newmtl {}\nKd {:.3f} {:.3f} {:.3f}\nKs 0 0 0\n\n", name,
                               colour.r / 255.0, colour.g / 255.0, colour.b / 255.0));
    fmt::format_to(out, "usemtl {}\n", name);
    for (const auto& [a, b, c] : triangles) {
      fmt::format_to(out, FMT_COMPILE("f {}//{} {}//{} {}//{}\n"), a + 1, a + 1, b + 1, b + 1,
                     c + 1, c + 1);
      flush(kChunk);
    }
  }
  flush(0);
  commit_pair(file, library);
  return library_path;
}

}  // namespace underfoot
