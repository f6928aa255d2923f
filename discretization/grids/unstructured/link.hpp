/// The geometry of a face as one of its two cells, P, sees it. N is the other.
#pragma once

#include <algorithm>

#include "core/memory/view.hpp"
#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

/// A smaller share of a length, an area or a weight is taken for round-off.
constexpr Real metric_round_off = 1e-9;

/// In single precision, and with zero for the components that are round-off beside a vector of `squared_size`. Cells of
/// the same shape then have the same bits.
HOST_DEVICE Vec<float, 3> without_round_off(const Vec3& vector, Real squared_size) {
  const Real least = square(Real{metric_round_off}) * squared_size;
  Vec<float, 3> rounded{};
  UNROLL for (int i = 0; i < 3; ++i) rounded[i] = square(vector[i]) <= least ? 0 : static_cast<float>(vector[i]);
  return rounded;
}
HOST_DEVICE Vec<float, 3> without_round_off(const Vec3& vector) {
  return without_round_off(vector, dot(vector, vector));
}

/// Behind a boundary face N is a ghost, at the point reflection of P's centre, so the face lies halfway.
/// The two links of a face agree to the last bit, through a periodic pair too.
struct Link {
  Index other = no_index;     ///< N; `no_index` if it is a ghost.
  Index boundary = no_index;  ///< Of a ghost. The faces at which a rank's overlap ends have none.
  Vec3 S{};                   ///< The area vector, out of P.
  Vec3 d{};                   ///< x_N - x_P
  Real a = 0;                 ///< The area over the normal distance of the centres.
  float bias = 0;             ///< P's weight in the map to faces, less one half. The larger cell weighs more.
  Vec<float, 3> skew{};       ///< From the weighted mean of the centres to the face's centre.

  HOST_DEVICE bool is_boundary() const { return other == no_index; }
  HOST_DEVICE bool is_skewed() const { return skew[0] != 0 || skew[1] != 0 || skew[2] != 0; }

  /// Whether it is skewed or not orthogonal, or joins cells of different size, by more than round-off.
  HOST_DEVICE bool is_irregular() const {
    if (is_boundary()) return false;
    if (bias != 0 || is_skewed()) return true;
    const Vec3 remainder = S - a * d;
    return dot(remainder, remainder) > square(Real{metric_round_off}) * dot(S, S);
  }
};

/// What links are made from: the members of `Mesh`, on the host or on a device.
struct MeshView {
  View<const Index> owner;
  View<const Index> neighbour;
  View<const Index> twin;
  View<const Index> face_boundary;
  View<const Vec3> face_centre;
  View<const Vec3> face_area;
  View<const Vec3> cell_centre;

  HOST_DEVICE Link link_of(Index cell, Index face) const {
    const Index inner = neighbour[face];
    const Index partner = inner == no_index ? twin[face] : no_index;
    const Index first = partner == no_index ? face : std::min(face, partner);
    const Index second = std::max(face, partner);
    Link link = from_owner(first, partner == no_index ? inner : owner[second], second);
    if (first == face && owner[face] == cell) return link;
    link.other = owner[first];
    link.S = -link.S;
    link.d = -link.d;
    link.bias = -link.bias;
    return link;
  }

 private:
  /// The `other` cell has the face as `far_face`.
  HOST_DEVICE Link from_owner(Index face, Index other, Index far_face) const {
    // The cosine of 87 degrees. Centres that lie more nearly in the face's plane count as that far from it.
    constexpr Real least_cosine = 0.05;
    const Vec3 to_face = face_centre[face] - cell_centre[owner[face]];
    Link link{
        .other = other, .boundary = other == no_index ? face_boundary[face] : Index{no_index}, .S = face_area[face]};
    link.d = link.is_boundary() ? 2.0 * to_face : to_face + (cell_centre[other] - face_centre[far_face]);
    const Real area_squared = dot(link.S, link.S);
    if (area_squared == 0) return link;
    const Real least_squared = square(Real{least_cosine}) * area_squared * dot(link.d, link.d);
    Real reach = dot(link.S, link.d);
    if (reach * std::abs(reach) < least_squared) reach = std::sqrt(least_squared);
    link.a = area_squared / reach;
    if (link.is_boundary()) return link;
    const Real bias = std::clamp(dot(link.S, to_face) / reach - 0.5, -0.5, 0.5);
    link.bias = std::abs(bias) > metric_round_off ? static_cast<float>(bias) : 0;
    link.skew = without_round_off(to_face - (0.5 - bias) * link.d, dot(link.d, link.d));
    return link;
  }
};

Link link_of(const Mesh& mesh, Index cell, Index face);

/// The area of all the cell's faces.
Real surface_of(const Mesh& mesh, Index cell);

}  // namespace eddyline
