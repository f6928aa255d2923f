#include "discretization/grids/unstructured/face_gradient.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/pack.hpp"

namespace eddyline {
namespace {

/// One cell's column of Gamma: its velocity u adds weight S . u to the flux of each of some faces.
class MapColumn {
 public:
  MapColumn(const Mesh& mesh, const LinkConditions& conditions, std::span<const Vec<float, 3>> gradient_weights)
      : mesh_(mesh), conditions_(conditions), gradient_weights_(gradient_weights) {}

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
      if (!conditions_.is_sealed(link)) add(link, link.is_boundary() ? 1 : 0.5 + link.bias);
      if (!link.is_boundary()) {
        own_weight -= as<Real>(gradient_weights_[entry]);
        add_through_gradient(link.other, as<Real>(gradient_weights_[reverse_entry(mesh_, cell, face)]));
      }
      ++entry;
    }
    add_through_gradient(cell, own_weight);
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
  const LinkConditions& conditions_;
  std::span<const Vec<float, 3>> gradient_weights_;
  std::vector<Entry> entries_;
};

}  // namespace

std::vector<Real> face_gradient_coefficients(const Subdomain& subdomain, const LinkConditions& conditions,
                                             std::span<const Vec<float, 3>> gradient_weights) {
  const Mesh& mesh = subdomain.mesh;
  // The ranks on both sides of a face sum in the same order, and so get the same bits.
  std::vector<Real> bounds(mesh.face_count(), 0);
  MapColumn column(mesh, conditions, gradient_weights);
  if (!gradient_weights.empty()) {  // On a regular mesh Gamma is a mean, and the eigenvalues are at most one as it is.
    for (const Index cell : subdomain.cells_within(2)) column.add_to_bounds(cell, bounds);
  }

  std::vector<Real> coefficients(mesh.face_count(), 0);
  for (const Index cell : subdomain.cells) {
    for (const Index face : mesh.cell_faces[cell]) {
      const Link link = link_of(mesh, cell, face);
      if (!conditions.is_sealed(link)) coefficients[face] = link.a * std::max(1.0, bounds[link.face]);
    }
  }
  return coefficients;
}

}  // namespace eddyline
