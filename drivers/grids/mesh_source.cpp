#include "drivers/grids/mesh_source.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/host_memory.hpp"
#include "core/parallel/collective.hpp"
#include "discretization/input/placing.hpp"
#include "drivers/case/grid_tables.hpp"
#include "drivers/grids/mesh_boundaries.hpp"
#include "drivers/grids/partition_file.hpp"
#include "meshes/io/read_mesh.hpp"
#include "meshes/shares/box_share.hpp"
#include "meshes/shares/mesh_table.hpp"

namespace eddyline {
namespace {

double mean_sides(const MeshShare& share, const Communicator& communicator) {
  double sides = 0;
  for (const Index cell : share.own_cells()) sides += share.mesh.cell_faces.length(cell);
  return communicator.sum(sides) / static_cast<double>(share.total_cells);
}

void require_room(double cells, double sides, int dimension, const MeshSource& source, const MemoryBudget& memory) {
  memory.require(cells, sides, source.place);
  memory.require(cells * std::exp2(dimension * source.refine), sides, source.refine_place);
}

/// The case's box, if it has one and all its periodic pairs are whole opposite sides. Other pairs need the whole mesh.
std::optional<Box> box_with_pairs(const Case& definition) {
  if (!definition.mesh.box) return std::nullopt;
  Box box = *definition.mesh.box;
  const auto selects = [](const BoundaryEntry& entry) { return entry.where.has_value(); };
  for (const BoundaryEntry& entry : definition.boundaries) {
    if (!entry.partner) continue;
    const Index side = find_side(entry.name.text, box.dimension);
    if (side == no_index || find_side(entry.partner->text, box.dimension) != (side ^ 1)) return std::nullopt;
    if (!box.periodic[side / 2] && std::ranges::any_of(definition.boundaries, selects)) return std::nullopt;
    box.periodic[side / 2] = true;
  }
  return box;
}

Mesh with_periodic_pairs(Mesh mesh, const Case& definition) {
  const auto is_periodic = [](const BoundaryEntry& entry) { return entry.partner.has_value(); };
  if (std::ranges::none_of(definition.boundaries, is_periodic)) return mesh;
  const std::vector<Index> unselected = mesh.face_boundary;
  MeshShare whole = whole_share(std::move(mesh));
  MeshBoundaries boundaries(whole, Pairs::open, Communicator::serial());
  make_periodic_pairs(definition, Communicator::serial(), boundaries);
  for (Index face = 0; face < whole.mesh.face_count(); ++face) {
    if (whole.mesh.twin[face] == no_index) whole.mesh.face_boundary[face] = unselected[face];
  }
  return std::move(whole.mesh);
}

MeshShare make_share(const Case& definition, const Communicator& communicator) {
  const MeshSource& source = definition.mesh;
  if (const std::optional<Box> box = box_with_pairs(definition)) {
    MeshShare share;
    collective_try(communicator, [&] {
      share = box_share(*box, communicator.rank(), communicator.size());
      if (source.scale != 1) scale(share.mesh, source.scale);
    });
    return share;
  }
  if (is_partition_file(source.file)) return read_partition(source.file, source.scale, communicator);
  Mesh mesh;
  on_root(communicator, [&] { mesh = make_whole_mesh(definition); });
  return hand_out(std::move(mesh), communicator);
}

}  // namespace

Mesh make_whole_mesh(const Case& definition) {
  const MeshSource& source = definition.mesh;
  return with_place(source.place, [&] {
    if (source.box) {
      constexpr double bytes_per_side = 120;  // Of the mesh alone.
      const double sides = 2 * source.box->dimension;
      CellBudget{host_memory().free, bytes_per_side * sides}.require_room(source.box->cell_count(), source.place);
      require_indices(source.box->cell_count(), sides, 1, source.place);
    }
    Mesh mesh = source.box ? make_box(*source.box) : read_mesh(source.file, source.periodic_tolerance);
    require_dimension(definition, mesh.dimension);
    if (source.scale != 1) scale(mesh, source.scale);
    return with_periodic_pairs(std::move(mesh), definition);
  });
}

MeshShare make_coarse_share(const Case& definition, const MemoryBudget& memory, const Communicator& communicator) {
  const MeshSource& source = definition.mesh;
  if (source.box)
    require_room(source.box->cell_count(), 2 * source.box->dimension, source.box->dimension, source, memory);
  MeshShare share = with_place(source.place, [&] { return make_share(definition, communicator); });
  if (!source.box)
    require_room(static_cast<double>(share.total_cells), mean_sides(share, communicator), share.mesh.dimension, source,
                 memory);
  return share;
}

}  // namespace eddyline
