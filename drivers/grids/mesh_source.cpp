#include "drivers/grids/mesh_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "drivers/case/grid_tables.hpp"
#include "drivers/case/placing.hpp"
#include "drivers/grids/mesh_boundaries.hpp"
#include "drivers/grids/partition_file.hpp"
#include "drivers/grids/set_up.hpp"
#include "drivers/quantities.hpp"
#include "drivers/together.hpp"
#include "meshes/io/read_mesh.hpp"
#include "meshes/shares/box_share.hpp"
#include "meshes/shares/mesh_table.hpp"

namespace eddyline {
namespace {

/// A mesh that has not been built yet. Counts are floating, so that they cannot overflow.
struct MeshSize {
  double cells = 0;
  double sides = 0;  ///< The faces of all cells, which counts most faces twice.
};

MeshSize size_of(const Box& box) {
  double cells = 1;
  for (int axis = 0; axis < box.dimension; ++axis) cells *= box.cells[axis];
  return {cells, 2 * box.dimension * cells};
}

MeshSize size_of(const MeshShare& share, const Communicator& communicator) {
  double sides = 0;
  for (const Index cell : share.own_cells()) sides += share.mesh.cell_faces.length(cell);
  return {static_cast<double>(share.total_cells), communicator.sum(sides)};
}

/// Refuses a mesh that is sure not to fit. The bytes are a lower bound of a `Mesh` and the set-up of its operators.
void require_room(const MeshSize& size, const Place& place, const Communicator& communicator) {
  constexpr double bytes_per_side = 120;
  const double sides_per_rank = size.sides / communicator.size();
  if (sides_per_rank > std::numeric_limits<Index>::max()) {
    throw InputError(place,
                     fmt::format("a mesh of {:.3g} cells gives a rank too many faces for 32-bit indices", size.cells),
                     "use fewer cells, or more ranks");
  }
  const Node node = find_node(communicator);
  const double needed = node.ranks * sides_per_rank * bytes_per_side;
  if (!communicator.any(needed > node.bytes)) return;
  throw InputError(place,
                   fmt::format("a mesh of {:.3g} cells needs more than {} of memory on a machine that has {}",
                               size.cells, describe_bytes(needed), describe_bytes(-communicator.max(-node.bytes))),
                   "use fewer cells, or more machines");
}

void require_room(const MeshSize& coarse, int dimension, const MeshSource& source, const Communicator& communicator) {
  const double growth = std::exp2(dimension * source.refine);
  require_room(coarse, source.place, communicator);
  require_room({growth * coarse.cells, growth * coarse.sides}, source.refine_place, communicator);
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
    together(communicator, [&] {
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
    if (source.box) require_room(size_of(*source.box), source.place, Communicator::serial());
    Mesh mesh = source.box ? make_box(*source.box) : read_mesh(source.file, source.periodic_tolerance);
    require_dimension(definition, mesh.dimension);
    if (source.scale != 1) scale(mesh, source.scale);
    return with_periodic_pairs(std::move(mesh), definition);
  });
}

MeshShare make_coarse_share(const Case& definition, const Communicator& communicator) {
  const MeshSource& source = definition.mesh;
  if (source.box) require_room(size_of(*source.box), source.box->dimension, source, communicator);
  MeshShare share = with_place(source.place, [&] { return make_share(definition, communicator); });
  if (!source.box) require_room(size_of(share, communicator), share.mesh.dimension, source, communicator);
  return share;
}

}  // namespace eddyline
