#include "discretization/grids/unstructured/stencil.hpp"

#include "core/device/launch.hpp"
#include "core/memory/large_vector.hpp"
#include "core/memory/mirror.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

ColumnMap map_neighbours(const Subdomain& subdomain, const Distribution& rows) {
  const auto push_foreign = [&](Index row, std::vector<GlobalIndex>& needed) {
    const Index cell = subdomain.cells[row];
    for (const Index face : subdomain.mesh.cell_faces[cell]) {
      if (subdomain.mesh.across(cell, face) == no_index) continue;
      if (const GlobalIndex column = column_across(subdomain, rows, cell, face); !rows.owns(column))
        needed.push_back(column);
    }
  };
  const bool is_alone = rows.communicator().size() == 1 && !rows.communicator().halo_mode().loops_back;
  return {rows, collect<GlobalIndex>(is_alone ? 0 : subdomain.cell_count(), push_foreign)};
}

}  // namespace

Stencil::Stencil(Device& device, const Communicator& communicator, const Subdomain& subdomain)
    : device_(device),
      mesh_(subdomain.mesh),
      subdomain_(subdomain),
      rows_(communicator, subdomain.cell_count()),
      map_(map_neighbours(subdomain, rows_)),
      slices_(lay_out()),
      halos_(Halo<float>(device, map_, square(mesh_.dimension) + 1),
             Halo<double>(device, map_, square(mesh_.dimension))) {}

std::shared_ptr<const SellLayout> Stencil::lay_out() {
  const Index rows = subdomain_.cell_count();
  Ragged<Index> columns{starts_of(rows, [&](Index row) { return mesh_.cell_faces.length(subdomain_.cells[row]); }), {}};
  assign_on_threads(columns.values, columns.start.back());
  parallel_for(mesh_.cell_count(), [&](Index cell) {  // In the mesh's order, which its faces follow.
    if (!subdomain_.owns(cell)) return;
    Offset entry = columns.start[subdomain_.row_of_cell[cell] - rows_.first()];
    for (const Index face : mesh_.cell_faces[cell])
      columns.values[entry++] = mesh_.across(cell, face) == no_index ? no_index : position_across(cell, face);
  });
  const auto push_boundary_faces = [&](Index row, std::vector<BoundarySlot>& faces) {
    for (Offset first = columns.start[row], entry = first; entry < columns.start[row + 1]; ++entry) {
      if (columns.values[entry] == no_index)
        faces.push_back({row, mesh_.cell_faces[subdomain_.cells[row]][entry - first], entry});
    }
  };
  boundary_faces_ =
      group_by(collect<BoundarySlot>(rows, push_boundary_faces), static_cast<Index>(mesh_.boundary_names.size()),
               [&](const BoundarySlot& found) { return mesh_.face_boundary[found.face]; });
  Index ghost = first_boundary_ghost();
  for (const BoundarySlot& face : boundary_faces_.values) columns.values[face.entry] = ghost++;

  const Index entries = checked_index(columns.start.back());
  const Array<Index> start(device_,
                           tabulate(rows + 1, [&](Index row) { return static_cast<Index>(columns.start[row]); }));
  const Mirror<Index> column(device_, columns.values);
  SlicedCsr sliced = slice_rows(device_, {{.rows = rows, .start = start.view()}, column.view(), entries}, rows_, map_);
  Array<Index> slots(device_, entries);
  launch(device_, {0, rows}, FindSlots{sliced.layout->pattern.view(), sliced.source.view(), slots.view()});
  positions_ = std::move(columns.values);
  download_into(device_, slots.view(), positions_);
  return std::move(sliced.layout);
}

Layout Stencil::layout() const {
  return {.dimension = mesh_.dimension,
          .cells = subdomain_.cell_count(),
          .cells_and_ghosts = first_boundary_ghost() + static_cast<Index>(boundary_faces_.values.size()),
          .fluxes = slices_->pattern.slots()};
}

}  // namespace eddyline
