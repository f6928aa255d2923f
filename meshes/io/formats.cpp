#include "meshes/io/formats.hpp"

#include "core/log.hpp"
#include "meshes/unstructured/geometry.hpp"

namespace eddyline {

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

}  // namespace eddyline
