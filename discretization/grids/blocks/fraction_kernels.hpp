#pragma once

#include "core/device/kernel.hpp"
#include "core/formula/instructions.hpp"
#include "core/formula/points.hpp"
#include "discretization/grids/blocks/plic.hpp"

namespace eddyline::blocks {

/// With x fastest. Along an axis on which a box is flat, they come twice.
using CornerValues = Vec<Real, 8>;

HOST_DEVICE Vec3 from_centre_to(int corner) {
  return {(corner & 1) - 0.5, (corner >> 1 & 1) - 0.5, (corner >> 2) - 0.5};
}

/// The mean rise across a box along each axis.
HOST_DEVICE Vec3 rise_of(const CornerValues& corners) {
  Vec3 rise{};
  UNROLL for (int corner = 0; corner < 8; ++corner) rise += (corners[corner] / 2) * from_centre_to(corner);
  return rise;
}

/// A function's values at the corners of the boxes of some lattices.
struct BoxCorners {
  Points boxes;            ///< Their lower corners.
  Vec<Index, 3> extent{};  ///< Zero along an axis on which they are flat, and otherwise one.
  View<const Real> nodes;  ///< Lattice by lattice.

  HOST_DEVICE CornerValues operator[](Index box) const {
    const LatticeFrame of_nodes{boxes.frame.counts + extent};
    const View<const Real> own = nodes.from(Offset{box / boxes.frame.size()} * of_nodes.size() +
                                            of_nodes.number_of(boxes.frame.place_of(box % boxes.frame.size())));
    CornerValues corners;
    UNROLL for (int k = 0; k < 8; ++k) corners[k] =
        own[of_nodes.number_of({k & extent[0], k >> 1 & extent[1], k >> 2 & extent[2]})];
    return corners;
  }
};

/// The share of a box in which a function is negative. Where that is not linear, the box is halved `Depth` times.
template <int Depth, class Function>
HOST_DEVICE Real fraction_in_box(const Function& function, const CornerValues& corners, const Vec3& lower,
                                 const Vec3& size) {
  Real mean = 0;
  Real least = corners[0];
  Real most = corners[0];
  UNROLL for (int corner = 0; corner < 8; ++corner) {
    mean += corners[corner] / 8;
    least = corners[corner] < least ? corners[corner] : least;
    most = corners[corner] > most ? corners[corner] : most;
  }
  if (std::isnan(mean)) return mean;
  // Between corners of one sign, a surface that the grid resolves bulges by less than a quarter of their spread.
  const Real margin = Depth > 0 ? (most - least) / 4 : 0;
  if (least >= margin) return 0;
  if (most <= -margin) return 1;

  const Vec3 rise = rise_of(corners);
  const Real centre = function(lower + size / 2);
  Real misfit = fabs(centre - mean);
  UNROLL for (int corner = 0; corner < 8; ++corner) misfit +=
      fabs(corners[corner] - mean - dot(rise, from_centre_to(corner)));
  if constexpr (Depth > 0) {
    if (!(misfit <= 1e-12 * (most - least))) {
      const Vec<Index, 3> extent{size[0] > 0 ? 1 : 0, size[1] > 0 ? 1 : 0, size[2] > 0 ? 1 : 0};
      const LatticeFrame of_parts{Vec<Index, 3>{1, 1, 1} + extent};
      const LatticeFrame of_nodes{of_parts.counts + extent};
      Real nodes[27];
      for (int number = 0; number < of_nodes.size(); ++number) {
        const Vec<Index, 3> node = of_nodes.place_of(number);
        const int middles = node[0] % 2 + node[1] % 2 + node[2] % 2;
        nodes[number] = middles == 0 ? corners[node[0] / 2 + node[1] + 2 * node[2]]
                        : middles == extent[0] + extent[1] + extent[2]
                            ? centre
                            : function(lower + Vec3{node[0] * size[0], node[1] * size[1], node[2] * size[2]} / 2);
      }
      Real sum = 0;
      for (int number = 0; number < of_parts.size(); ++number) {
        const Vec<Index, 3> part = of_parts.place_of(number);
        const Vec3 first = lower + Vec3{part[0] * size[0], part[1] * size[1], part[2] * size[2]} / 2;
        const BoxCorners of_part{{.frame = of_parts}, extent, {nodes}};
        sum += fraction_in_box<Depth - 1>(function, of_part[number], first, size / 2);
      }
      return sum / of_parts.size();
    }
  }
  return dot(rise, rise) > 0 ? PlicPlane<3>(rise).fraction_at(-(2 * centre + mean) / 3) : 0.5;  // Simpson's mean.
}

struct FormulaRegion {
  formula::Code code;

  HOST_DEVICE Real operator()(const Vec3& x) const { return formula::value_at(code, x); }
};

/// A row is a box. It also finds whether a fraction is not a number.
template <class Function>
struct FindFractions {
  static constexpr std::string_view name = "region_fractions";
  static constexpr Family family = Family::dot;
  static constexpr int halvings = 3;
  using Result = Totals<0, 1>;
  Function function;
  BoxCorners corners;
  View<Real> fractions;

  static Cost cost_per_row() { return {.bytes = 2.5 * sizeof(Real), .flops = 100}; }

  HOST_DEVICE void operator()(Index box, Result& totals) const {
    const Vec3 spacing = corners.boxes.lattices[box / corners.boxes.frame.size()].spacing;
    const Vec3 size{corners.extent[0] * spacing[0], corners.extent[1] * spacing[1], corners.extent[2] * spacing[2]};
    const Real fraction = fraction_in_box<halvings>(function, corners[box], corners.boxes[box], size);
    fractions.store(box, fraction);
    if (std::isnan(fraction)) totals.raise(0, 1);
  }
};

}  // namespace eddyline::blocks
