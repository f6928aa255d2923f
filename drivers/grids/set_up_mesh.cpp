#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <utility>

#include "drivers/case/placing.hpp"
#include "drivers/grids/mesh_boundaries.hpp"
#include "drivers/grids/mesh_grid.hpp"
#include "drivers/grids/set_up.hpp"
#include "drivers/quantities.hpp"
#include "drivers/together.hpp"
#include "meshes/geometry.hpp"
#include "meshes/io/read_mesh.hpp"
#include "meshes/refine.hpp"

namespace eddyline {
namespace {

/// A mesh that has not been built yet. Counts are floating, so that they cannot overflow.
struct MeshSize {
  double cells = 0;
  double sides = 0;  ///< The faces of all cells, which counts most faces twice.
};

MeshSize refined(const MeshSize& size, int dimension, int times) {
  const double growth = std::exp2(dimension * times);
  return {growth * size.cells, growth * size.sides};
}

/// Refuses a mesh that is sure not to fit. The bytes are lower bounds: of a `Mesh`, which each rank holds whole, and of
/// what the ranks together need to set up the operators.
void require_room(const MeshSize& size, const Place& place, const Communicator& communicator) {
  constexpr double mesh_bytes_per_side = 60;
  constexpr double flow_bytes_per_side = 60;
  if (size.sides > std::numeric_limits<Index>::max()) {
    throw InputError(place, fmt::format("a mesh of {:.3g} cells has too many faces for 32-bit indices", size.cells),
                     "use fewer cells");
  }
  const Node node = find_node(communicator);
  const double needed = node.ranks * size.sides * (mesh_bytes_per_side + flow_bytes_per_side / communicator.size());
  if (needed <= node.bytes) return;
  throw InputError(
      place,
      fmt::format("a mesh of {:.3g} cells needs more than {} of memory, and this machine has {}", size.cells,
                  describe_bytes(needed), describe_bytes(node.bytes)),
      node.ranks > 1 ? "use fewer cells, or fewer ranks a node: each holds the whole mesh" : "use fewer cells");
}

Mesh make_coarse_box(const Box& box, const MeshSource& source, const Communicator& communicator) {
  double cells = 1;
  for (int axis = 0; axis < box.dimension; ++axis) cells *= box.cells[axis];
  const MeshSize size{cells, 2 * box.dimension * cells};
  require_room(size, source.place, communicator);
  require_room(refined(size, box.dimension, source.refine), source.refine_place, communicator);
  return with_place(source.place, [&] { return make_box(box); });
}

Mesh read_coarse_mesh(const MeshSource& source, const Communicator& communicator) {
  Mesh mesh;
  together(communicator,
           [&] { mesh = with_place(source.place, [&] { return read_mesh(source.file, source.periodic_tolerance); }); });
  with_place(source.refine_place, [&] { require_refinable(mesh, source.refine); });
  const MeshSize size{static_cast<double>(mesh.cell_count()), static_cast<double>(mesh.cell_faces.values.size())};
  require_room(refined(size, mesh.dimension, source.refine), source.refine > 0 ? source.refine_place : source.place,
               communicator);
  return mesh;
}

void require_inside(const Mesh& mesh, const std::vector<Probe>& probes) {
  for (const Probe& probe : probes) {
    if (find_cell(mesh, probe.point) != no_index) continue;
    Bounds bounds;
    for (const Vec3& point : mesh.points) bounds.include(point);
    throw probe_outside(probe, bounds, mesh.dimension);
  }
}

/// Evaluates the formulas where the flow will, at t = 0. The ranks share the work.
void require_finite_fields(const Case& definition, const Mesh& mesh, const Communicator& communicator) {
  together(communicator, [&] {
    for (Offset cell = communicator.rank(); cell < mesh.cell_count(); cell += communicator.size()) {
      require_finite(definition.initial_velocity, mesh.cell_centre[cell]);
      require_finite(definition.force, mesh.cell_centre[cell]);
    }
  });
}

}  // namespace

GridSetUp set_up_mesh(const Case& definition, const Communicator& communicator) {
  const MeshSource& source = definition.mesh;
  Mesh mesh = source.box ? make_coarse_box(*source.box, source, communicator) : read_coarse_mesh(source, communicator);
  require_dimension(definition, mesh.dimension);
  if (source.scale != 1) with_place(source.place, [&] { scale(mesh, source.scale); });
  MeshBoundaries boundaries(mesh, communicator);
  const FittedBoundaries fitted = fit_boundaries(definition, communicator, boundaries);
  require_inside(mesh, definition.probes);

  for (int level = 0; level < source.refine; ++level) {
    mesh = with_place(source.refine_place, [&] { return refine(mesh); });
  }
  // How far outside a probe may lie depends on the size of the cells.
  if (source.refine > 0) require_inside(mesh, definition.probes);

  require_finite_fields(definition, mesh, communicator);
  Conditions conditions = make_conditions(fitted, boundaries, communicator);
  return {std::make_unique<MeshGrid>(std::move(mesh), communicator), std::move(conditions)};
}

}  // namespace eddyline
