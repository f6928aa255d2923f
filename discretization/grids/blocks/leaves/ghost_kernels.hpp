/// Kernels that fill the ghosts behind the sides of leaves, so that every stencil sees a uniform grid.
#pragma once

#include "core/device/kernel.hpp"
#include "discretization/grids/blocks/leaves/wide_view.hpp"
#include "discretization/grids/faces.hpp"

namespace eddyline::blocks {

struct GhostCopy {
  Index source;
  Index ghost;
};

template <class T>
struct CopyGhosts {
  static constexpr std::string_view name = "copy_ghosts";
  static constexpr Family family = Family::halo;
  View<const GhostCopy> copies;
  FieldView<T> field;

  Cost cost_per_row() const { return {.bytes = sizeof(GhostCopy) + 2.0 * field.components * sizeof(T)}; }

  HOST_DEVICE void operator()(Index number) const {
    const GhostCopy copy = copies[number];
    for (int i = 0; i < field.components; ++i) field.component(i).store(copy.ghost, field.component(i)[copy.source]);
  }
};

/// A ghost and the finer cells that it covers. In 2D each is listed twice.
struct GhostMean {
  Index sources[8];
  Index ghost;
};

/// Cells without fluid do not count, unless all are such.
struct AverageGhosts {
  static constexpr std::string_view name = "average_ghosts";
  static constexpr Family family = Family::halo;
  View<const GhostMean> means;
  FieldView<Real> field;

  Cost cost_per_row() const { return {.bytes = sizeof(GhostMean) + 9.0 * field.components * sizeof(Real)}; }

  HOST_DEVICE void operator()(Index number) const {
    const GhostMean mean = means[number];
    Real weights[8];
    Real total = 0;
    UNROLL for (int k = 0; k < 8; ++k) total += weights[k] = field.component(0)[mean.sources[k]] > no_fluid ? 1 : 0;
    for (int i = 0; i < field.components; ++i) {
      Real sum = 0;
      UNROLL for (int k = 0; k < 8; ++k) sum += weights[k] * field.component(i)[mean.sources[k]];
      field.component(i).store(mean.ghost, total > 0 ? sum / total : field.component(i)[mean.sources[0]]);
    }
  }
};

/// A coarse face and the fine ones that it is made of, as one of the two sides has it. In 2D the last two fine cells
/// have no weight and no ghost.
struct CoarseFineFace {
  Real weight[4];
  Index fine[4];
  Index fine_ghost[4];  ///< `no_index` on the coarse side.
  Index coarse;
  Index coarse_ghost;  ///< `no_index` on the fine side.
  int fine_side;       ///< Of the fine cells.
  int fine_count;
};

/// Gives the fine faces of each coarse-fine face the weights of their coefficients.
struct WeighCoarseFineFaces {
  static constexpr std::string_view name = "weigh_coarse_fine_faces";
  static constexpr Family family = Family::halo;
  FieldView<const Real> coefficients;  ///< Of each cell, on each side.
  View<CoarseFineFace> coarse_fine_faces;

  static Cost cost_per_row() { return {.bytes = 2 * sizeof(CoarseFineFace), .flops = 8}; }

  HOST_DEVICE void operator()(Index number) const {
    CoarseFineFace face = coarse_fine_faces[number];
    Real sum = 0;
    UNROLL for (int k = 0; k < 4; ++k) {
      sum += face.weight[k] = k < face.fine_count ? coefficients.component(face.fine_side)[face.fine[k]] : 0;
    }
    if (sum == 0) return;
    UNROLL for (Real& weight : face.weight) weight /= sum;
    coarse_fine_faces.store(number, face);
  }
};

/// Along each axis of a coarse-fine face, the change from the coarse centre to an upper fine one is
/// factor (x_upper - x_lower).
struct CoarseSlopes {
  Index lower[2];
  Index upper[2];
  float factor[2];
};

template <class T>
struct JoinLevels {
  static constexpr std::string_view name = "join_levels";
  static constexpr Family family = Family::spmv;
  View<const CoarseFineFace> coarse_fine_faces;
  CoarseFine rule;
  FieldView<T> field;
  View<const CoarseSlopes> slopes;  ///< If the rule asks for them.

  Cost cost_per_row() const {
    return {.bytes = sizeof(CoarseFineFace) + (slopes ? sizeof(CoarseSlopes) : 0) + 7.5 * field.components * sizeof(T),
            .flops = 16.0 * field.components};
  }

  HOST_DEVICE void operator()(Index number) const {
    const CoarseFineFace face = coarse_fine_faces[number];
    const CoarseSlopes slope = slopes ? slopes[number] : CoarseSlopes{};
    const bool is_neighbour = rule == CoarseFine::neighbour || rule == CoarseFine::interpolated;
    T weight[4];
    UNROLL for (int k = 0; k < 4; ++k) weight[k] = static_cast<T>(face.weight[k]);
    for (int i = 0; i < field.components; ++i) {
      const View<T> x = field.component(i);
      const T coarse = x[face.coarse];
      T fine[4];
      T mean = 0;
      UNROLL for (int k = 0; k < 4; ++k) fine[k] = x[face.fine[k]];
      UNROLL for (int k = 0; k < 4; ++k) mean += weight[k] * fine[k];
      T along[2]{};
      if (slopes) {
        UNROLL for (int k = 0; k < 2; ++k) along[k] = slope.factor[k] * (x[slope.upper[k]] - x[slope.lower[k]]);
      }
      const T twice_common = T(2.0 / 3) * (coarse + mean + (rule == CoarseFine::face_value ? mean : coarse));
      const auto store = [&](Index ghost, T own, T other, T difference, T aside) {
        if (ghost == no_index) return;
        x.store(ghost, is_neighbour                ? other + aside
                       : rule == CoarseFine::slope ? own + difference
                                                   : twice_common + 2 * aside - own);
      };
      store(face.coarse_ghost, coarse, mean, T(4.0 / 3) * (mean - coarse), 0);
      UNROLL for (int k = 0; k < 4; ++k) {
        store(face.fine_ghost[k], fine[k], coarse, T(2.0 / 3) * (coarse - mean),
              (k % 2 == 1 ? along[0] : -along[0]) + (k / 2 == 1 ? along[1] : -along[1]));
      }
    }
  }
};

/// The fine faces of a coarse one. In 2D each is listed twice.
struct FaceQuartet {
  Offset faces[4];
};

struct AverageFaces {
  static constexpr std::string_view name = "average_faces";
  static constexpr Family family = Family::halo;
  View<const FaceQuartet> quartets;
  FieldView<const Real> faces;
  FieldView<Real> means;

  Cost cost_per_row() const { return {.bytes = sizeof(FaceQuartet) + 5.0 * faces.components * sizeof(Real)}; }

  HOST_DEVICE void operator()(Index number) const {
    const FaceQuartet quartet = quartets[number];
    for (int i = 0; i < faces.components; ++i) {
      Real sum = 0;
      UNROLL for (const Offset face : quartet.faces) sum += faces.component(i)[face];
      means.component(i).store(number, sum / 4);
    }
  }
};

struct FaceCopy {
  Offset face;
  Index source;
};

struct CopyToFaces {
  static constexpr std::string_view name = "copy_to_faces";
  static constexpr Family family = Family::halo;
  View<const FaceCopy> copies;
  FieldView<const Real> values;
  FieldView<Real> faces;

  Cost cost_per_row() const { return {.bytes = sizeof(FaceCopy) + 2.0 * faces.components * sizeof(Real)}; }

  HOST_DEVICE void operator()(Index number) const {
    const FaceCopy copy = copies[number];
    for (int i = 0; i < faces.components; ++i) faces.component(i).store(copy.face, values.component(i)[copy.source]);
  }
};

}  // namespace eddyline::blocks
