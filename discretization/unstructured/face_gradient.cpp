#include "discretization/unstructured/face_gradient.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "core/math/pack.hpp"
#include "discretization/unstructured/stencil.hpp"

namespace eddyline {
namespace {

/// One cell's column of Gamma: its velocity u adds weight S . u to the flux of each of some faces.
class MapColumn {
 public:
  MapColumn(const Mesh& mesh, const BoundaryTypes& types, std::span<const Vec<float, 3>> neumann_weights)
      : mesh_(mesh), types_(types), neumann_weights_(neumann_weights) {}

  /// Adds the cell's part of sum_k |gamma_f . gamma_k| / (V sqrt(a_f a_k)) to the bound of each face f.
  void add_to_bounds(Index cell, std::vector<Real>& bounds) {
    collect(cell);
    const Real inverse_volume = 1 / mesh_.cell_volume[cell];
    for (const Entry& f : entries_) {
      Real sum = 0;
      for (const Entry& k : entries_) sum += std::abs(k.weight * dot(f.direction, k.direction));
      bounds[f.face] += std::abs(f.weight) * sum * inverse_volume;
    }
  }

 private:
  struct Entry {
    Index face;
    Vec3 direction;  ///< S / sqrt(a)
    Real weight;
  };

  void collect(Index cell) {
    entries_.clear();
    Vec3 own_weight{};
    Offset entry = mesh_.cell_faces.start[cell];
    for (const Index face : mesh_.cell_faces[cell]) {
      const Link link = link_of(mesh_, cell, face);
      if (!types_.is_sealed(link)) add(link, link.is_boundary() ? 1 : 0.5 + link.bias);
      if (!neumann_weights_.empty() && !link.is_boundary()) {
        own_weight -= as<Real>(neumann_weights_[entry]);
        add_through_gradient(link.other, as<Real>(neumann_weights_[reverse_entry(mesh_, cell, face)]));
      }
      ++entry;
    }
    if (!neumann_weights_.empty()) add_through_gradient(cell, own_weight);
  }

  /// The velocity enters the gradient of `cell` with `weight`, and so the skewness correction of all its faces.
  void add_through_gradient(Index cell, const Vec3& weight) {
    for (const Index face : mesh_.cell_faces[cell]) {
      const Link link = link_of(mesh_, cell, face);
      add(link, 0.5 * dot(link.skew, weight));
    }
  }

  void add(const Link& link, Real weight) {
    constexpr Real negligible = 1e-9;
    if (std::abs(weight) < negligible || link.a == 0) return;
    const auto known = std::ranges::find(entries_, link.face, &Entry::face);
    if (known != entries_.end()) {
      known->weight += weight;
      return;
    }
    const Real a = link.is_boundary() ? 2 * link.a : link.a;  // An outflow's pressure is given on the face itself.
    entries_.push_back({link.face, link.S / std::sqrt(a), weight});
  }

  const Mesh& mesh_;
  const BoundaryTypes& types_;
  std::span<const Vec<float, 3>> neumann_weights_;
  std::vector<Entry> entries_;
};

/// Adds to an entry of the row that is being filled. Two cells may share several faces.
void accumulate(Index column, Real value, CsrMatrix& matrix) {
  const auto known = std::find(matrix.column.begin() + matrix.row_start.back(), matrix.column.end(), column);
  if (known == matrix.column.end()) return matrix.add(column, value);
  matrix.value[known - matrix.column.begin()] += value;
}

}  // namespace

std::vector<Real> face_gradient_coefficients(const Subdomain& subdomain, const BoundaryTypes& types,
                                             std::span<const Vec<float, 3>> neumann_weights) {
  const Mesh& mesh = subdomain.mesh;
  // The ranks on both sides of a face sum in the same order, and so get the same bits.
  std::vector<Real> bounds(mesh.face_count(), 0);
  MapColumn column(mesh, types, neumann_weights);
  for (const Index cell : subdomain.cells_within(2)) column.add_to_bounds(cell, bounds);

  std::vector<Real> coefficients(mesh.face_count(), 0);
  for (const Index cell : subdomain.cells) {
    for (const Index face : mesh.cell_faces[cell]) {
      const Link link = link_of(mesh, cell, face);
      if (!types.is_sealed(link)) coefficients[face] = link.a * std::max(1.0, 0.75 * bounds[link.face]);
    }
  }
  return coefficients;
}

Real surface_of(const Mesh& mesh, Index cell) {
  Real surface = 0;
  for (const Index face : mesh.cell_faces[cell]) surface += norm(mesh.face_area[face]);
  return surface;
}

LinearSystem pressure_system(const Subdomain& subdomain, const Distribution& rows, std::span<const Real> coefficients) {
  const Mesh& mesh = subdomain.mesh;
  LinearSystem system{.dimension = mesh.dimension};
  CsrMatrix& matrix = system.matrix;
  matrix.column_ids.resize(rows.owned());
  std::iota(matrix.column_ids.begin(), matrix.column_ids.end(), rows.first());
  std::unordered_map<GlobalIndex, Index> ghost_columns;
  const auto column_of = [&](GlobalIndex id) {
    if (rows.owns(id)) return static_cast<Index>(id - rows.first());
    const auto [ghost, is_new] = ghost_columns.try_emplace(id, static_cast<Index>(matrix.column_ids.size()));
    if (is_new) matrix.column_ids.push_back(id);
    return ghost->second;
  };

  for (const Index cell : subdomain.cells) {
    Real diagonal = 0;
    for (const Index face : mesh.cell_faces[cell]) {
      const Index other = mesh.across(cell, face);
      const Real c = coefficients[face];
      if (other == cell) continue;
      diagonal += other == no_index ? 2 * c : c;  // The ghost of an outflow holds -p.
      if (other != no_index) accumulate(column_of(column_across(subdomain, rows, cell, face)), -c, matrix);
    }
    matrix.add(matrix.rows(), diagonal);
    matrix.close_row();
    for (int axis = 0; axis < mesh.dimension; ++axis) system.coordinates.push_back(mesh.cell_centre[cell][axis]);
    system.volumes.push_back(mesh.cell_volume[cell]);
    system.norm_weights.push_back(static_cast<float>(1 / surface_of(mesh, cell)));
  }
  return system;
}

}  // namespace eddyline
