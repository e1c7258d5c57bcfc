// The writers of every format but pictures and meshes. Each throws Error, and then leaves earlier
// files as they were. docs/guides/exports.md describes what they write.
#pragma once

#include "compiler/export/export_job.hpp"

namespace underfoot {

ExportResult export_geotiff(const ExportJob& job);
/// A .png, or else a file with no header, and a .json beside it.
ExportResult export_height_map(const ExportJob& job);
/// The model, and a .hfield beside it.
ExportResult export_mujoco_model(const ExportJob& job);
ExportResult export_road(const ExportJob& job);

}  // namespace underfoot
