/// Across a coarse-fine face, convection carries the mean of the coarse value c and the fine ones' m. That conserves
/// energy, but it is the value an eighth of a coarse cell before the face, and the error sends a two-cell wave
/// upstream.
#pragma once

#include "core/math/limiter.hpp"
#include "discretization/grids/blocks/block_faces.hpp"
#include "discretization/grids/blocks/leaves/ghost_kernels.hpp"

namespace eddyline::blocks {

/// Adds the missing eighth of the change across a coarse cell, (m - c) / 6, to the flux of `filter_rate`, by its
/// ghosts. Where the flow enters the finer level, that would be downwind, so twice the change behind the coarse cell
/// limits it. It sums the rate at which that takes energy.
template <class T, class Frozen, int D>
struct CorrectLevelConvection {
  static constexpr std::string_view name = "level_convection";
  static constexpr Family family = Family::spmv;
  using Result = Totals<1>;

  View<const CoarseFineFace> coarse_fine_faces;
  BlockFaces<T, D> faces;
  T fastest;  ///< The largest rate of decay.
  VectorView<const T, D> u;
  TensorView<const float, D> gradient;
  VectorView<Frozen, D> filtered;

  static Cost cost_per_row() {
    return {.bytes = sizeof(CoarseFineFace) + D * (5 * sizeof(T) + 6 * sizeof(Frozen)), .flops = 25 * D};
  }

  HOST_DEVICE void operator()(Index number, Result& totals) const {
    const CoarseFineFace face = coarse_fine_faces[number];
    const int axis = axis_of(face.fine_side);
    const bool is_coarse_side = face.coarse_ghost != no_index;
    const auto cell = faces.cell(is_coarse_side ? face.coarse : face.fine[0]);
    const typename BlockFaces<T, D>::template Face<Index> own{cell, face.fine_side ^ (is_coarse_side ? 1 : 0)};
    const Real width = (is_coarse_side ? 1 : 2) * std::abs(own.offset().length);
    const Real to_fine = -outward(face.fine_side);

    const Vec<T, D> coarse = u[face.coarse];
    Vec<T, D> jump = -coarse;
    UNROLL for (int k = 0; k < 4; ++k) jump += face.weight[k] * u[face.fine[k]];
    const T speed = to_fine * (coarse[axis] + T(2.0 / 3) * jump[axis]);
    const T share = fastest / std::max<T>(fastest, 2 * std::abs(speed) / width);

    Vec<T, D> carried{};  // Into the finer level, for each unit of |f|.
    UNROLL for (int i = 0; i < D; ++i) {
      const T ahead = T(4.0 / 3) * jump[i];
      const T behind = 2 * width * to_fine * gradient.row(i).component(axis)[face.coarse] - ahead;
      carried[i] = share / 8 * (speed > 0 ? minmod<T>(2 * behind, ahead) : -ahead);
    }
    const auto add = [&](Index ghost, T sign) {
      if (ghost != no_index) filtered.store(ghost, filtered[ghost] + as<Frozen>(sign * carried));
    };
    add(face.coarse_ghost, 1);
    UNROLL for (const Index ghost : face.fine_ghost) add(ghost, -1);
    const Real area = cell.volume() * std::abs(own.outward());
    if (is_coarse_side) totals.add(0, -area * std::abs(speed) * dot(carried, jump));
  }
};

}  // namespace eddyline::blocks
