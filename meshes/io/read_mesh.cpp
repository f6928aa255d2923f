#include "meshes/io/read_mesh.hpp"

#include <fmt/core.h>

#include <system_error>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/spelling.hpp"
#include "meshes/io/formats.hpp"
#include "meshes/shares/mesh_share.hpp"
#include "meshes/unstructured/facts.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline {
namespace {

Mesh read_any_format(const std::filesystem::path& path, Real periodic_tolerance) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) throw InputError({}, fmt::format("cannot open the mesh: {}", error.message()));
  if (std::filesystem::is_directory(status)) return read_polymesh(path, periodic_tolerance);

  const std::string extension =
      lower_case((lower_case(path.extension().string()) == ".gz" ? path.stem() : path).extension().string());
  if (extension == ".foam") return read_polymesh(path.parent_path(), periodic_tolerance);
  if (extension.starts_with(".msh")) return read_gmsh(path, periodic_tolerance);
  if (extension == ".vtu" || extension == ".vtk") return read_vtk(path);
  throw InputError({}, "this is not a kind of mesh that can be read",
                   "give a Gmsh file (.msh), a VTK file (.vtu, .vtk), "
                   "an OpenFOAM case or polyMesh folder, or a partitioned mesh (.h5)");
}

}  // namespace

bool move_to_plane(MeshParts& parts) {
  const Bounds bounds = bounds_of(parts.points, parts.cell_points.values);
  if (bounds.upper[2] - bounds.lower[2] > 1e-6 * bounds.longest_side()) return false;
  for (Vec3& point : parts.points) point[2] = 0;
  return true;
}

void report_curved_cells(Index count) {
  if (count == 0) return;
  log::warning("{} cells are of second or higher order; only their corners are used, so curved ones change in volume",
               count);
}

Mesh read_mesh(const std::filesystem::path& path, Real periodic_tolerance) {
  try {
    Mesh mesh = read_any_format(path, periodic_tolerance);
    drop_unused_points(mesh);
    if (const Index regions = count_regions(mesh); regions > 1) {
      log::warning("the mesh is in {} parts that share no face; if they should touch, merge their points", regions);
    }
    return mesh;
  } catch (const InputError& error) {
    if (!error.place().file.empty()) throw;
    throw InputError({path.string(), error.place().line}, error.what(), error.hint());
  }
}

}  // namespace eddyline
