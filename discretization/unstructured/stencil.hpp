/// The one sparsity pattern of all unstructured operators: a row for each cell, and a slot for each of its faces.
///
/// A face between two cells therefore has two slots. That doubles its data, but no kernel needs a face's number, and
/// all but the neighbours' values is read in order. A vector of cells holds the rank's own, then the ghosts from other
/// ranks, then a ghost behind each boundary face.
#pragma once

#include <span>
#include <vector>

#include "discretization/incompressible/operators.hpp"
#include "discretization/unstructured/link.hpp"
#include "kernels/halo/halo.hpp"
#include "meshes/subdomain.hpp"

namespace eddyline {

struct BoundaryFace {
  Index row;
  Index face;
  Offset entry;  ///< Into `Stencil::positions`.
};

class Stencil {
 public:
  /// Collective.
  Stencil(Device& device, const Communicator& communicator, const Mesh& mesh, const Subdomain& subdomain);

  Device& device() const { return device_; }
  const Communicator& communicator() const { return map_.communicator(); }
  const Mesh& mesh() const { return mesh_; }
  const Subdomain& subdomain() const { return subdomain_; }

  Layout layout() const;
  const PatternView& pattern() const { return pattern_.view(); }
  /// The slot of each face of each of the rank's cells in turn.
  std::span<const Offset> positions() const { return positions_; }
  /// For each of the mesh's boundaries, the rank's faces, in the order of their ghosts.
  const Ragged<BoundaryFace>& boundary_faces() const { return boundary_faces_; }
  Index first_boundary_ghost() const { return map_.size(); }

  /// Runs a kernel that gathers from `field`, whose ghosts from other ranks are renewed meanwhile.
  template <Kernel K>
  auto run(FieldView<Real> field, const K& kernel) {
    return halo_.overlap(field, pattern_, kernel);
  }

  /// The first components of `value(cell, face, entry)` for each slot, where `entry` is into `mesh.cell_faces.values`.
  template <class T, class Value>
  Field<T> on_slots(int components, const Value& value) const {
    std::vector<std::vector<T>> values(components, std::vector<T>(pattern_.slots(), 0));
    auto position = positions_.begin();
    for (const Index cell : subdomain_.cells) {
      for (Offset entry = mesh_.cell_faces.start[cell]; entry < mesh_.cell_faces.start[cell + 1]; ++entry, ++position) {
        const auto vector = value(cell, mesh_.cell_faces.values[entry], entry);
        for (int i = 0; i < components; ++i) values[i][*position] = static_cast<T>(vector[i]);
      }
    }
    Field<T> field(device_, pattern_.slots(), components);
    for (int i = 0; i < components; ++i) field.upload(i, values[i]);
    return field;
  }

  /// `value(link)` for each slot.
  template <class T, class Value>
  Field<T> vectors_of_links(const Value& value) const {
    return on_slots<T>(mesh_.dimension,
                       [&](Index cell, Index face, Offset /*entry*/) { return value(link_of(mesh_, cell, face)); });
  }
  template <class T, class Value>
  Field<T> numbers_of_links(const Value& value) const {
    return on_slots<T>(1,
                       [&](Index cell, Index face, Offset /*entry*/) { return Vec3{value(link_of(mesh_, cell, face))}; });
  }

  /// `value(cell)` for each row.
  template <class T, class Value>
  Array<T> on_cells(const Value& value) const {
    std::vector<T> values;
    values.reserve(subdomain_.cells.size());
    for (const Index cell : subdomain_.cells) values.push_back(static_cast<T>(value(cell)));
    return {device_, values};
  }

 private:
  SellPattern lay_out();

  Device& device_;
  const Mesh& mesh_;
  const Subdomain& subdomain_;
  ColumnMap map_;
  Ragged<BoundaryFace> boundary_faces_;
  std::vector<Offset> positions_;
  SellPattern pattern_;
  Halo<Real> halo_;
};

}  // namespace eddyline
