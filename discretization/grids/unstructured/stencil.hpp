/// The one sparsity pattern of all unstructured operators: a row for each cell, and a slot for each of its faces.
///
/// A face between two cells therefore has two slots. That doubles its data, but no kernel needs a face's number, and
/// all but the neighbours' values is read in order. A vector of cells holds the rank's own, then the ghosts from other
/// ranks, then a ghost behind each boundary face.
#pragma once

#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "discretization/fields/layout.hpp"
#include "discretization/grids/unstructured/link.hpp"
#include "kernels/halo/halo.hpp"
#include "kernels/matrices/slices.hpp"
#include "kernels/vectors/vector_kernels.hpp"
#include "meshes/shares/subdomain.hpp"

namespace eddyline {

struct BoundarySlot {
  Index row;
  Index face;
  Offset entry;  ///< Into `Stencil::positions`.
};

/// The global column in which a cell reads the one across a face, which must not be a boundary face.
inline GlobalIndex column_across(const Subdomain& subdomain, const Distribution& rows, Index cell, Index face) {
  const GlobalIndex row = subdomain.row_of_cell[subdomain.mesh.across(cell, face)];
  return subdomain.mesh.twin[face] == no_index ? row : rows.through_periodic_side(row);
}

class Stencil {
 public:
  /// Collective.
  Stencil(Device& device, const Communicator& communicator, const Subdomain& subdomain);

  Device& device() const { return device_; }
  const Communicator& communicator() const { return map_.communicator(); }
  const Mesh& mesh() const { return mesh_; }
  const Subdomain& subdomain() const { return subdomain_; }

  const Distribution& rows() const { return rows_; }
  const ColumnMap& map() const { return map_; }
  Layout layout() const;
  Index slice_count() const { return round_up(rows_.owned(), device_.slice_height()) / device_.slice_height(); }
  const PatternView& pattern() const { return slices_->pattern.view(); }
  /// The slot of each face of each of the rank's cells in turn.
  std::span<const Index> positions() const { return positions_; }
  /// For each of the mesh's boundaries, the rank's faces, in the order of their ghosts.
  const Ragged<BoundarySlot>& boundary_faces() const { return boundary_faces_; }
  Index first_boundary_ghost() const { return map_.size(); }

  /// Where a vector holds the cell across a face, which must not be a boundary face.
  Index position_across(Index cell, Index face) const {
    return map_.local(column_across(subdomain_, rows_, cell, face));
  }

  /// Runs a kernel that gathers from `field`, and meanwhile exchanges its halo.
  template <class T, Kernel K>
  auto run(FieldView<T> field, const K& kernel) {
    return std::get<Halo<T>>(halos_).overlap(field, slices_->pattern.inner_rows(), slices_->pattern.interface_rows(),
                                             kernel);
  }

  template <class T>
  void exchange_halo(FieldView<T> field) {
    std::get<Halo<T>>(halos_).before(field, {}, Axpy<T>{});
  }

 private:
  /// It also finds the boundary faces and the positions.
  std::shared_ptr<const SellLayout> lay_out();

  Device& device_;
  const Mesh& mesh_;
  const Subdomain& subdomain_;
  Distribution rows_;
  ColumnMap map_;
  Ragged<BoundarySlot> boundary_faces_;
  std::vector<Index> positions_;
  std::shared_ptr<const SellLayout> slices_;
  std::tuple<Halo<float>, Halo<double>> halos_;
};

}  // namespace eddyline
