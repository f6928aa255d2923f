#include "discretization/unstructured/stencil.hpp"

namespace eddyline {
namespace {

ColumnMap map_neighbours(const Communicator& communicator, const Mesh& mesh, const Subdomain& subdomain) {
  const Distribution rows(communicator, subdomain.cell_count());
  std::vector<GlobalIndex> needed;
  for (const Index cell : subdomain.cells) {
    for (const Index face : mesh.cell_faces[cell]) {
      const Index other = mesh.across(cell, face);
      if (other != no_index && !rows.owns(subdomain.row_of_cell[other])) needed.push_back(subdomain.row_of_cell[other]);
    }
  }
  return {rows, needed};
}

Ragged<BoundarySlot> find_boundary_faces(const Mesh& mesh, const Subdomain& subdomain) {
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

Stencil::Stencil(Device& device, const Communicator& communicator, const Mesh& mesh, const Subdomain& subdomain)
    : device_(device),
      mesh_(mesh),
      subdomain_(subdomain),
      map_(map_neighbours(communicator, mesh, subdomain)),
      boundary_faces_(find_boundary_faces(mesh, subdomain)),
      pattern_(lay_out()),
      halo_(device, map_, square(mesh.dimension) + 1) {}

SellPattern Stencil::lay_out() {
  Ragged<Index> columns;
  for (const Index cell : subdomain_.cells) {
    for (const Index face : mesh_.cell_faces[cell]) {
      const Index other = mesh_.across(cell, face);
      columns.values.push_back(other == no_index ? no_index : map_.local(subdomain_.row_of_cell[other]));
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
