#include "drivers/estimate/laplacians.hpp"

#include <algorithm>

#include "discretization/grids/unstructured/stencil.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

/// By its global column number. Each use of another rank's column is appended to the own ones.
void add_entry(const Distribution& rows, GlobalIndex column, Real value, CsrMatrix& matrix) {
  if (rows.owns(column)) return matrix.add(static_cast<Index>(column - rows.first()), value);
  matrix.add(static_cast<Index>(matrix.column_ids.size()), value);
  matrix.column_ids.push_back(column);
}

Range slab_of(int rank, int ranks, int n) { return {n * rank / ranks, n * (rank + 1) / ranks}; }

/// The z of each plane of rows. A slab's lowest plane comes last if it touches another, to be with the interface rows.
std::vector<int> plane_order(int ranks, int n) {
  std::vector<int> planes(n);
  std::iota(planes.begin(), planes.end(), 0);
  for (int rank = 1; rank < ranks; ++rank) {
    const Range slab = slab_of(rank, ranks, n);
    if (slab.size() == 0) continue;
    std::rotate(planes.begin() + slab.begin, planes.begin() + slab.begin + 1, planes.begin() + slab.end);
  }
  return planes;
}

/// From the cell's centre to the face, along its normal.
Real distance_to(const Mesh& mesh, Index cell, Index face) {
  return std::abs(dot(mesh.face_centre[face] - mesh.cell_centre[cell], mesh.face_area[face])) /
         norm(mesh.face_area[face]);
}

}  // namespace

LinearSystem cube_laplacian(int n, const Communicator& communicator) {
  const Range slab = slab_of(communicator.rank(), communicator.size(), n);
  const Distribution rows(communicator, slab.size() * n * n);
  const std::vector<int> z_of_plane = plane_order(communicator.size(), n);
  std::vector<GlobalIndex> plane_at(n);
  for (int plane = 0; plane < n; ++plane) plane_at[z_of_plane[plane]] = plane;

  LinearSystem system{.matrix = {.column_ids = own_ids(rows)}, .dimension = 3};
  const auto add = [&](int x, int y, int z, Real value) {
    if (std::min({x, y, z}) >= 0 && std::max({x, y, z}) < n)
      add_entry(rows, (plane_at[z] * n + y) * n + x, value, system.matrix);
  };
  for (Index row = 0; row < rows.owned(); ++row) {
    const int x = row % n;
    const int y = row / n % n;
    const int z = z_of_plane[slab.begin + row / (n * n)];
    add(x, y, z - 1, -1);
    add(x, y - 1, z, -1);
    add(x - 1, y, z, -1);
    add(x, y, z, 6);
    add(x + 1, y, z, -1);
    add(x, y + 1, z, -1);
    add(x, y, z + 1, -1);
    system.matrix.close_row();
    for (const int position : {x, y, z}) system.coordinates.push_back(position);
  }
  return system;
}

LinearSystem mesh_laplacian(const Subdomain& subdomain, const std::vector<bool>& is_fixed,
                            const Communicator& communicator) {
  const Mesh& mesh = subdomain.mesh;
  const Distribution rows(communicator, subdomain.cell_count());
  LinearSystem system{.matrix = {.column_ids = own_ids(rows)}, .dimension = mesh.dimension};
  for (const Index cell : subdomain.cells) {
    Real diagonal = 0;
    for (const Index face : mesh.cell_faces[cell]) {
      const Index other = mesh.across(cell, face);
      if (other == cell || (other == no_index && !is_fixed[mesh.face_boundary[face]])) continue;
      Real distance = distance_to(mesh, cell, face);
      if (other != no_index) distance += distance_to(mesh, other, mesh.twin[face] == no_index ? face : mesh.twin[face]);
      const Real coefficient = norm(mesh.face_area[face]) / distance;
      diagonal += coefficient;
      if (other != no_index) add_entry(rows, column_across(subdomain, rows, cell, face), -coefficient, system.matrix);
    }
    add_entry(rows, subdomain.row_of_cell[cell], diagonal, system.matrix);
    system.matrix.close_row();
    system.volumes.push_back(mesh.cell_volume[cell]);
    for (int axis = 0; axis < mesh.dimension; ++axis) system.coordinates.push_back(mesh.cell_centre[cell][axis]);
  }
  return system;
}

}  // namespace eddyline
