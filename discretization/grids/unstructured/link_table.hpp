/// All links of a rank's share of a mesh, on a device, while the metrics are made from them.
#pragma once

#include "core/device/kernel.hpp"
#include "core/memory/array.hpp"
#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/grids/unstructured/link.hpp"
#include "meshes/shares/subdomain.hpp"

namespace eddyline {

/// The cells are the rank's rows, and then the overlap. A link's `other` counts them so. Each cell has its links in the
/// order of its faces, as consecutive *entries*.
struct LinkView {
  int dimension;
  float links_per_cell;
  View<const Offset> start;
  View<const Link> links;
  View<const Index> reverses;  ///< The entry of the link back.
  View<const Real> volumes;
  View<const char> open_boundaries;

  HOST_DEVICE const Link& operator[](Offset entry) const { return links.data[entry]; }
  HOST_DEVICE Offset reverse_of(Offset entry) const { return reverses[entry]; }

  /// Whether it lies in a boundary with a given pressure.
  HOST_DEVICE bool is_open(const Link& link) const {
    return link.boundary != no_index && open_boundaries[link.boundary] != 0;
  }
  /// Whether the flux through the face is prescribed, so that the pressure has no part in it.
  HOST_DEVICE bool is_sealed(const Link& link) const { return link.is_boundary() && !is_open(link); }

  /// Calls `visit(entry, link)` for each link of a cell.
  template <class Visit>
  HOST_DEVICE void for_each_link(Index cell, const Visit& visit) const {
    for (Offset entry = start[cell], end = start[cell + 1]; entry < end; ++entry) visit(entry, (*this)[entry]);
  }

  /// For a kernel that moves `bytes` of each link besides the link itself.
  Cost cost(double bytes, double flops) const {
    return {.bytes = links_per_cell * (sizeof(Link) + bytes), .flops = links_per_cell * flops};
  }
};

/// Stores as many components of a vector as the field has, which may be none.
template <class T, class Number>
HOST_DEVICE void store_components(const FieldView<T>& field, Offset at, const Vec<Number, 3>& vector) {
  UNROLL for (int i = 0; i < 3; ++i) {
    if (i < field.components) field.component(i).store(at, static_cast<T>(vector[i]));
  }
}

/// Its rows are the mesh's cells, whose faces lie in their order. It finds whether any link is irregular.
struct FindLinks {
  static constexpr std::string_view name = "find_links";
  static constexpr Family family = Family::spmv;
  using Result = Totals<0, 1>;
  MeshView mesh;
  View<const Offset> face_start;  ///< With `faces`, the mesh's `cell_faces`.
  View<const Index> faces;
  View<const Index> places;  ///< Of each of the mesh's cells, in the table.
  LinkView table;
  View<Link> links;
  View<Index> reverses;

  Cost cost_per_row() const { return table.cost(sizeof(Link), 50); }

  HOST_DEVICE void operator()(Index cell, Result& totals) const {
    Offset entry = table.start[places[cell]];
    for (Offset side = face_start[cell]; side < face_start[cell + 1]; ++side, ++entry) {
      const Index face = faces[side];
      Link link = mesh.link_of(cell, face);
      if (link.is_irregular()) totals.values[0] = 1;
      if (!link.is_boundary()) {
        const Index back = mesh.neighbour[face] == no_index ? mesh.twin[face] : face;
        Index reverse = 0;
        while (faces[face_start[link.other] + reverse] != back) ++reverse;
        link.other = places[link.other];
        reverses.store(entry, static_cast<Index>(table.start[link.other]) + reverse);
      }
      links.store(entry, link);
    }
  }
};

class LinkTable {
 public:
  /// There is a condition for each of the mesh's boundaries.
  LinkTable(Device& device, const Subdomain& subdomain, const std::vector<BoundaryCondition>& conditions);

  Device& device() const { return device_; }
  /// With the overlap.
  Range cells() const { return {0, static_cast<Index>(volumes_.size())}; }
  Offset entries() const { return links_.size(); }
  /// Of this share alone.
  bool is_irregular() const { return is_irregular_; }
  const LinkView& view() const { return view_; }

 private:
  Device& device_;
  Array<Offset> start_;
  Array<Link> links_;
  Array<Index> reverses_;
  Array<Real> volumes_;
  Array<char> open_boundaries_;
  LinkView view_;
  bool is_irregular_;
};

}  // namespace eddyline
