#include "drivers/simulation/problem.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/log.hpp"
#include "drivers/case/placing.hpp"
#include "drivers/quantities.hpp"
#include "drivers/simulation/boundary_entries.hpp"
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
  const double ranks_on_node = communicator.max(communicator.node_rank()) + 1;
  const double needed = ranks_on_node * size.sides * (mesh_bytes_per_side + flow_bytes_per_side / communicator.size());
  const double memory = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (needed <= memory) return;
  throw InputError(
      place,
      fmt::format("a mesh of {:.3g} cells needs more than {} of memory, and this machine has {}", size.cells,
                  describe_bytes(needed), describe_bytes(memory)),
      ranks_on_node > 1 ? "use fewer cells, or fewer ranks a node: each holds the whole mesh" : "use fewer cells");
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

/// Refinement keeps the boundaries' names, but not their numbers.
void name_force_boundaries(const Mesh& mesh, std::vector<Force>& forces) {
  const std::vector<Index> open_faces = count_open_faces(mesh);
  for (Force& force : forces) {
    std::vector<bool> is_listed(open_faces.size(), false);
    for (Name& name : force.boundaries) {
      const Index boundary = find_boundary(mesh, name);
      if (open_faces[boundary] == 0) {
        throw InputError(name.place, fmt::format("no force acts on '{}': it is periodic, or has no faces", name.text));
      }
      if (is_listed[boundary]) {
        throw InputError(name.place, fmt::format("the boundary '{}' is listed twice", name.text));
      }
      is_listed[boundary] = true;
      name.text = mesh.boundary_names[boundary];
    }
  }
}

void require_inside(const Mesh& mesh, const Probe& probe) {
  if (find_cell(mesh, probe.point) != no_index) return;
  Bounds bounds;
  for (const Vec3& point : mesh.points) bounds.include(point);
  const auto text = [&](const Vec3& x) { return position_text(x, mesh.dimension); };
  throw InputError(probe.name.place,
                   fmt::format("the probe '{}' at {} is outside the mesh", probe.name.text, text(probe.point)),
                   fmt::format("the mesh lies between {} and {}", text(bounds.lower), text(bounds.upper)));
}

void require_finite(const VectorFormula& formula, const Vec3& x) {
  for (const Formula& component : formula) {
    if (component.varies_in_space()) component.finite_at(x);
  }
}

/// Evaluates the formulas where the flow will, at t = 0. The ranks share the work.
void require_finite_formulas(const Problem& problem, const std::vector<VectorFormula>& boundary_velocities,
                             const Communicator& communicator) {
  const Mesh& mesh = problem.mesh;
  together(communicator, [&] {
    for (Offset cell = communicator.rank(); cell < mesh.cell_count(); cell += communicator.size()) {
      require_finite(problem.definition.initial_velocity, mesh.cell_centre[cell]);
      require_finite(problem.definition.force, mesh.cell_centre[cell]);
    }
    for (Offset face = communicator.rank(); face < mesh.face_count(); face += communicator.size()) {
      if (mesh.neighbour[face] != no_index || mesh.twin[face] != no_index) continue;
      require_finite(boundary_velocities[mesh.face_boundary[face]], mesh.face_centre[face]);
    }
  });
}

/// The flow keeps only the part of a wall's velocity that lies along it. The facets of a curved wall lose a little.
void warn_if_crossed(const Mesh& mesh, Index boundary, const BoundaryEntry& wall) {
  constexpr Real tolerated_share = 0.2;
  const VectorFunction velocity = to_function(wall.velocity);
  Real across = 0;
  Real whole = 0;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.face_boundary[face] != boundary) continue;
    const Vec3 u = velocity.at(mesh.face_centre[face], 0);
    across += std::abs(dot(u, mesh.face_area[face]));
    whole += norm(u) * norm(mesh.face_area[face]);
  }
  if (!(across > tolerated_share * whole)) return;
  log::warning("{}: the wall '{}' ignores the part of its velocity that crosses it; an inflow would let fluid through",
               to_string(wall.name.place), wall.name.text);
}

void set_conditions(const std::vector<BoundaryEntry>& entries, const Communicator& communicator, Problem& problem) {
  std::vector<VectorFormula> velocities(problem.mesh.boundary_names.size());
  problem.settings = problem.definition.flow;
  problem.settings.boundaries.resize(velocities.size());
  for (const BoundaryEntry& entry : entries) {
    const Index boundary = find_boundary(problem.mesh, entry.name);
    velocities[boundary] = entry.velocity;
    problem.settings.boundaries[boundary] = {entry.type, to_function(entry.velocity)};
    if (entry.type == BoundaryType::wall) warn_if_crossed(problem.mesh, boundary, entry);
  }
  require_finite_formulas(problem, velocities, communicator);
}

}  // namespace

bool Problem::has_outflow() const {
  return std::ranges::count(settings.boundaries, BoundaryType::outflow, &BoundaryCondition::type) > 0;
}

Problem set_up_problem(Case definition, const Communicator& communicator) {
  const MeshSource& source = definition.mesh;
  Mesh mesh = source.box ? make_coarse_box(*source.box, source, communicator) : read_coarse_mesh(source, communicator);
  require_dimension(definition, mesh.dimension);
  if (source.scale != 1) with_place(source.place, [&] { scale(mesh, source.scale); });
  const std::vector<BoundaryEntry> entries = fit_boundaries(definition, mesh);
  name_force_boundaries(mesh, definition.forces);
  for (const Probe& probe : definition.probes) require_inside(mesh, probe);

  for (int level = 0; level < source.refine; ++level) {
    mesh = with_place(source.refine_place, [&] { return refine(mesh); });
  }
  // How far outside a probe may lie depends on the size of the cells.
  if (source.refine > 0) {
    for (const Probe& probe : definition.probes) require_inside(mesh, probe);
  }
  log::info("Mesh: {} cells in {}D", mesh.cell_count(), mesh.dimension);

  Problem problem{.definition = std::move(definition), .mesh = std::move(mesh)};
  set_conditions(entries, communicator, problem);
  for (const Force& force : problem.definition.forces) {
    std::vector<Index>& boundaries = problem.force_boundaries.emplace_back();
    for (const Name& name : force.boundaries) boundaries.push_back(find_boundary(problem.mesh, name));
  }
  return problem;
}

}  // namespace eddyline
