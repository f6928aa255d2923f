#include <algorithm>
#include <sstream>

#include "core/host_limits.hpp"
#include "core/parallel/collective.hpp"
#include "core/wall_phases.hpp"
#include "discretization/input/placing.hpp"
#include "drivers/case/grid_tables.hpp"
#include "drivers/grids/memory_budget.hpp"
#include "drivers/grids/mesh_boundaries.hpp"
#include "drivers/grids/mesh_grid.hpp"
#include "drivers/grids/partition_file.hpp"
#include "drivers/grids/set_up.hpp"
#include "meshes/io/read_mesh.hpp"
#include "meshes/shares/box_share.hpp"
#include "meshes/shares/find_cells.hpp"
#include "meshes/shares/mesh_table.hpp"
#include "meshes/unstructured/refine.hpp"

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

/// Collective. The root reads them, as it does the mesh.
std::optional<PatchGroups> share_patch_groups(const MeshSource& source, const Communicator& communicator) {
  if (source.box) return PatchGroups();
  if (is_partition_file(source.file)) return std::nullopt;
  std::string text;  // Each group's name and those of its patches, a line each, and then an empty line.
  on_root(communicator, [&] {
    for (const auto& [group, patches] : read_patch_groups(source.file)) {
      text += group + '\n';
      for (const std::string& patch : patches) text += patch + '\n';
      text += '\n';
    }
  });
  communicator.broadcast(text);
  PatchGroups groups;
  std::istringstream lines(text);
  for (std::string group; std::getline(lines, group);) {
    std::vector<std::string>& patches = groups[group];
    for (std::string patch; std::getline(lines, patch) && !patch.empty();) patches.push_back(patch);
  }
  return groups;
}

Mesh with_periodic_pairs(Mesh mesh, const Case& definition) {
  const auto is_periodic = [](const BoundaryEntry& entry) { return entry.partner.has_value(); };
  if (std::ranges::none_of(definition.boundaries, is_periodic)) return mesh;
  const std::vector<Index> unselected = mesh.face_boundary;
  MeshShare whole = whole_share(std::move(mesh));
  MeshBoundaries boundaries(whole, Pairs::open, Communicator::serial());
  boundaries.patch_groups = share_patch_groups(definition.mesh, Communicator::serial());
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
  if (is_partition_file(source.file))
    return in_phase(WallPhase::reading, [&] { return read_partition(source.file, source.scale, communicator); });
  Mesh mesh;
  on_root(communicator, [&] { mesh = make_whole_mesh(definition); });
  return hand_out(std::move(mesh), communicator);
}

/// Collective. The mesh before it is refined. Refuses one that will not fit afterwards.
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

/// Collective. If `check(cell)` throws, all ranks throw the error of the cell with the lowest number.
template <class Check>
void check_each_cell(const MeshShare& share, const Communicator& communicator, const Check& check) {
  collective_try_in_order(communicator, [&](GlobalIndex& number) {
    for (const Index cell : share.own_cells_by_number()) {
      number = share.numbers[cell];
      check(cell);
    }
  });
}

void require_inside(const MeshShare& share, const std::vector<NamedPoint>& probes, const Communicator& communicator) {
  std::vector<Vec3> points(probes.size());
  std::ranges::transform(probes, points.begin(), &NamedPoint::point);
  const std::vector<std::optional<FoundCell>> found = find_cells(share, points, communicator);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    if (!found[i]) throw probe_outside(probes[i], bounds_of(share, communicator), share.mesh.dimension);
  }
}

void refine_often(int times, const Communicator& communicator, MeshShare& share) {
  check_each_cell(share, communicator, [&](Index cell) { require_refinable(share.mesh, cell, share.numbers[cell]); });
  for (int level = 0; level < times; ++level) {
    const ChildNumbers children = number_children(share, communicator);
    collective_try(communicator, [&] { share = refine(share, children); });
  }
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
    const auto read = [&] { return read_mesh(source.file, source.periodic_tolerance); };
    Mesh mesh = source.box ? make_box(*source.box) : in_phase(WallPhase::reading, read);
    require_dimension(definition, mesh.dimension);
    if (source.scale != 1) scale(mesh, source.scale);
    return with_periodic_pairs(std::move(mesh), definition);
  });
}

GridSetUp set_up_mesh(const Case& definition, const Communicator& communicator, const Device* device) {
  const MeshSource& source = definition.mesh;
  const Transcript& transcript = definition.transcript;
  MeshShare share = make_coarse_share(definition, MemoryBudget(definition, communicator, device), communicator);
  require_dimension(definition, share.mesh.dimension);
  MeshBoundaries boundaries(share, Pairs::settled, communicator);
  boundaries.patch_groups = share_patch_groups(source, communicator);
  const FittedBoundaries fitted = fit_boundaries(definition, communicator, boundaries);
  require_inside(share, transcript.probes, communicator);

  if (source.refine > 0) {
    with_place(source.refine_place, [&] { refine_often(source.refine, communicator, share); });
    require_inside(share, transcript.probes, communicator);  // How far outside one may lie depends on the cells' size.
  }

  check_velocities(fitted, boundaries, communicator);
  return {std::make_unique<MeshGrid>(std::move(share), communicator), fitted};
}

}  // namespace eddyline
