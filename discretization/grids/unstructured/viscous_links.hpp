/// How the viscous flux through a face is split: grad u . S = a (u_N - u_P) + grad u . (S - a d).
#pragma once

#include "discretization/grids/unstructured/link_table.hpp"

namespace eddyline {

/// The error of Gc for a linear pressure, |sum S skew^T| / (2 V), squared. It vanishes where opposite faces are skewed
/// alike, as in thin layers, and is large in chevrons.
struct FindGradientErrors {
  static constexpr std::string_view name = "gradient_errors";
  static constexpr Family family = Family::spmv;
  LinkView table;
  View<float> errors;

  Cost cost_per_row() const { return table.cost(0, 18); }

  HOST_DEVICE void operator()(Index cell) const {
    Tensor<Real, 3> sum{};
    table.for_each_link(cell, [&](Offset /*entry*/, const Link& link) {
      if (link.a == 0) return;
      sum += outer(link.S, link.is_boundary() ? 0.5 * (link.d - link.S / link.a) : as<Real>(link.skew));
    });
    errors.store(cell, static_cast<float>(contract(sum, sum) / square(2 * table.volumes[cell])));
  }
};

/// That error drives a velocity that alternates across the skewed faces, and carries a false flow that grows with its
/// square. So a is raised by that square, which damps this mode and leaves the flux of a linear field as it is.
struct ViscousSplit {
  View<const float> errors;  ///< Left out on a regular mesh.

  HOST_DEVICE Real coefficient(Index cell, const Link& link) const {
    if (!errors || link.is_boundary() || errors[cell] <= 1) return link.a;
    const Real of_face = dot(link.skew, link.skew) * square(link.a) / dot(link.S, link.S);
    const Real of_cells = std::min(errors[cell], errors[link.other]);
    return link.a == 0 ? 0 : link.a * std::clamp(std::min(of_face, of_cells), 1.0, 16.0);
  }

  HOST_DEVICE static Vec3 remainder(const Link& link, Real a) {
    return link.is_boundary() ? Vec3{} : link.S - a * link.d;
  }
};

}  // namespace eddyline
