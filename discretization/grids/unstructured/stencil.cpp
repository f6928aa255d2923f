#include "discretization/grids/unstructured/stencil.hpp"

namespace eddyline {
namespace {

ColumnMap map_neighbours(const Subdomain& subdomain, const Distribution& rows) {
  std::vector<GlobalIndex> needed;
  for (const Index cell : subdomain.cells) {
    for (const Index face : subdomain.mesh.cell_faces[cell]) {
      if (subdomain.mesh.across(cell, face) == no_index) continue;
      if (const GlobalIndex column = column_across(subdomain, rows, cell, face); !rows.owns(column)) {
        needed.push_back(column);
      }
    }
  }
  return {rows, needed};
}

Ragged<BoundarySlot> find_boundary_faces(const Subdomain& subdomain) {
  const Mesh& mesh = subdomain.mesh;
  std::vector<BoundarySlot> faces;
  Offset entry = 0;
  for (Index row = 0; row < subdomain.cell_count(); ++row) {
    for (const Index face : mesh.cell_faces[subdomain.cells[row]]) {
      if (mesh.across(subdomain.cells[row], face) == no_index) faces.push_back({row, face, entry});
      ++entry;
    }
  }
  return group_by(faces, static_cast<Index>(mesh.boundary_names.size()),
                  [&](const BoundarySlot& found) { return mesh.face_boundary[found.face]; });
}

}  // namespace

Stencil::Stencil(Device& device, const Communicator& communicator, const Subdomain& subdomain)
    : device_(device),
      mesh_(subdomain.mesh),
      subdomain_(subdomain),
      rows_(communicator, subdomain.cell_count()),
      map_(map_neighbours(subdomain, rows_)),
      boundary_faces_(find_boundary_faces(subdomain)),
      pattern_(lay_out()),
      halos_(Halo<float>(device, map_, square(mesh_.dimension) + 1),
             Halo<double>(device, map_, square(mesh_.dimension))) {}

SellPattern Stencil::lay_out() {
  Ragged<Index> columns;
  for (const Index cell : subdomain_.cells) {
    for (const Index face : mesh_.cell_faces[cell]) {
      const bool is_boundary = mesh_.across(cell, face) == no_index;
      columns.values.push_back(is_boundary ? no_index : position_across(cell, face));
    }
    columns.close_list();
  }
  Index ghost = first_boundary_ghost();
  for (const BoundarySlot& face : boundary_faces_.values) columns.values[face.entry] = ghost++;
  return {device_, {columns.start, columns.values, map_.ghosts()}, Slicing::sliced, positions_};
}

Layout Stencil::layout() const {
  return {.dimension = mesh_.dimension,
          .cells = subdomain_.cell_count(),
          .cells_and_ghosts = first_boundary_ghost() + static_cast<Index>(boundary_faces_.values.size()),
          .fluxes = pattern_.slots()};
}

}  // namespace eddyline
