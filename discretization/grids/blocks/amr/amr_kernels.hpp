/// The kernels of adaptive mesh refinement (AMR): the criterion of vorticity, and remapping.
#pragma once

#include <cstdint>

#include "core/device/kernel.hpp"
#include "core/math/limiter.hpp"
#include "discretization/fields/cell_array.hpp"
#include "discretization/grids/blocks/leaves/wide_view.hpp"
#include "discretization/grids/blocks/plic.hpp"

namespace eddyline::blocks {

/// A row is a line of cells along x. It gets a bit for each in which the vorticity times the cell's size is above the
/// threshold, and one for each in which that is above a third of it. At a leaf's sides the differences are one-sided.
struct MarkVorticity {
  static constexpr std::string_view name = "mark_vorticity";
  static constexpr Family family = Family::spmv;
  int dimension;
  Vec3 aspect;  ///< A cell's largest size over that along each axis.
  Real threshold;
  Vec<View<const Real>, 3> u;
  View<std::uint8_t> strong;
  View<std::uint8_t> fair;

  Cost cost_per_row() const {
    return {.bytes = 1.0 * leaf_width * dimension * sizeof(Real) + 2, .flops = 8.0 * leaf_width * dimension};
  }

  HOST_DEVICE void operator()(Index line) const {
    const LeafShape shape{dimension};
    unsigned strong_bits = 0;
    unsigned fair_bits = 0;
    for (int k = 0; k < leaf_width; ++k) {
      const Index row = line * leaf_width + k;
      Real squared = 0;
      UNROLL for (int i = 1; i < 3; ++i) {
        for (int j = 0; j < i && i < dimension; ++j)
          squared += square(slope(shape, row, i, j) - slope(shape, row, j, i));
      }
      if (squared > square(threshold)) strong_bits |= 1U << k;
      if (squared > square(threshold / 3)) fair_bits |= 1U << k;
    }
    strong.store(line, static_cast<std::uint8_t>(strong_bits));
    fair.store(line, static_cast<std::uint8_t>(fair_bits));
  }

  HOST_DEVICE Real slope(const LeafShape& shape, Index row, int component, int axis) const {
    const Index place = shape.place_of(row)[axis];
    const int before = place > 0 ? shape.stride(axis) : 0;
    const int after = place < leaf_width - 1 ? shape.stride(axis) : 0;
    return (u[component][row + after] - u[component][row - before]) * aspect[axis] * (before == after ? 0.5 : 1);
  }
};

/// Lays the cells of some leaves end to end.
struct GatherLeaves {
  static constexpr std::string_view name = "gather_leaves";
  static constexpr Family family = Family::halo;
  int cells;
  View<const Index> leaves;
  View<const Real> values;
  View<Real> gathered;

  static Cost cost_per_row() { return {.bytes = 2 * sizeof(Real)}; }

  HOST_DEVICE void operator()(Index row) const {
    gathered.store(row, values[Offset{leaves[row / cells]} * cells + row % cells]);
  }
};

/// An old leaf that overlaps a new one.
struct RemapSource {
  Leaf leaf;
  Index number;  ///< Among the rank's old leaves, or the complement of that among those that have arrived.
};

struct RemapTarget {
  Leaf leaf;
  Range sources;
};

/// An array of the old cells.
struct OldValues {
  View<const Real> own;
  View<const Real> arrived;

  HOST_DEVICE const Real* of(const RemapSource& source, const LeafShape& shape) const {
    const bool is_own = source.number >= 0;
    return (is_own ? own.data : arrived.data) + Offset{is_own ? source.number : ~source.number} * shape.cells();
  }
};

/// A row is a new cell. A velocity merges by mass, and has no slope in a cell with both phases. That keeps momentum.
struct RemapCells {
  static constexpr std::string_view name = "remap";
  static constexpr Family family = Family::axpy;
  int dimension;
  View<const RemapTarget> targets;
  View<const RemapSource> sources;
  Remap rule;
  bool has_phases;
  Real gas_density;
  OldValues fractions;
  OldValues old;
  View<Real> values;

  static Cost cost_per_row() { return {.bytes = 2 * sizeof(Real)}; }

  HOST_DEVICE LeafShape shape() const { return {dimension}; }

  HOST_DEVICE void operator()(Index row) const {
    const RemapTarget target = targets[row >> 3 * dimension];
    if (target.sources.size() == 0) return;
    const RemapSource first = sources[target.sources.begin];
    if (first.leaf.level == target.leaf.level)
      return values.store(row, old.of(first, shape())[row & (shape().cells() - 1)]);
    const Coordinates cell = shape().width * target.leaf.position + shape().place_of(row);
    values.store(row, first.leaf.level > target.leaf.level ? merged(target, cell)
                                                           : split(first, target.leaf.level - first.leaf.level, cell));
  }

  HOST_DEVICE Real merged(const RemapTarget& target, const Coordinates& cell) const {
    Real sum = 0;
    Real total = 0;
    for (Index k = target.sources.begin; k < target.sources.end; ++k) {
      const RemapSource source = sources[k];
      const int levels = source.leaf.level - target.leaf.level;
      Coordinates first{};
      Coordinates counts{1, 1, 1};
      for (int axis = 0; axis < dimension; ++axis) {
        const Index begin = (cell[axis] << levels) - leaf_width * source.leaf.position[axis];
        first[axis] = between_sides(begin, 0, leaf_width);
        counts[axis] = between_sides(begin + (1 << levels), 0, leaf_width) - first[axis];
      }
      const Real volume = 1 / static_cast<Real>(Offset{1} << dimension * levels);
      for (int i = 0; i < counts[0] * counts[1] * counts[2]; ++i) {
        const int at =
            shape().cell_at(first + Coordinates{i % counts[0], i / counts[0] % counts[1], i / counts[0] / counts[1]});
        const Real liquid = has_phases && rule == Remap::by_mass ? fmax(fractions.of(source, shape())[at], 0.0) : 1;
        const Real weight = volume * (liquid + (1 - liquid) * gas_density);
        sum += weight * old.of(source, shape())[at];
        total += weight;
      }
    }
    return total > 0 ? sum / total : 0;
  }

  HOST_DEVICE Real split(const RemapSource& source, int levels, const Coordinates& cell) const {
    const int parts = 1 << levels;
    Coordinates place{};
    Vec3 offset{};
    for (int axis = 0; axis < dimension; ++axis) {
      place[axis] = (cell[axis] >> levels) % leaf_width;
      offset[axis] = (cell[axis] % parts + 0.5) / parts - 0.5;
    }
    const Real* const leaf = old.of(source, shape());
    const int parent = shape().cell_at(place);
    const bool holds_both = has_phases && is_mixed(fractions.of(source, shape())[parent]);
    if (rule == Remap::plic) return holds_both ? fraction_of_part(leaf, place, offset, parts) : leaf[parent];
    if (rule == Remap::by_mass && holds_both) return leaf[parent];
    return leaf[parent] + dot(offset, slope_at(leaf + parent, place));
  }

  /// At the sides of a leaf it is that of the next cell inward.
  HOST_DEVICE Vec3 slope_at(const Real* value, const Coordinates& place) const {
    Vec3 slope{};
    for (int axis = 0; axis < dimension; ++axis) {
      const Offset stride = shape().stride(axis);
      const Real* const middle = value + (between_sides(place[axis], 1, leaf_width - 2) - place[axis]) * stride;
      slope[axis] = limited_slope(middle[0] - middle[-stride], middle[stride] - middle[0]);
    }
    return slope;
  }

  /// Under the parent's plane, whose normal is Youngs' from the fluid cells of its leaf.
  HOST_DEVICE Real fraction_of_part(const Real* leaf, const Coordinates& place, const Vec3& offset, int parts) const {
    const Real own = leaf[shape().cell_at(place)];
    Vec3 normal{};
    for (int site = 0; site < blocks_around(dimension); ++site) {
      const Coordinates step{site % 3 - 1, site / 3 % 3 - 1, site / 9 + 2 - dimension};
      Coordinates other = place + step;
      for (Index& coordinate : other.component) coordinate = between_sides(coordinate, 0, leaf_width - 1);
      const Real fraction = leaf[shape().cell_at(other)];
      if (fraction > no_fluid) normal -= ((fraction - own) / (1 << dot(step, step))) * as<Real>(step);
    }
    if (dot(normal, normal) < 1e-18) return own;
    const PlicPlane<3> cut(normal);
    return cut.fraction_at(parts * (cut.offset_for(own) - dot(normal, offset)));
  }

  HOST_DEVICE static Index between_sides(Index place, Index lowest, Index highest) {
    return place < lowest ? lowest : place > highest ? highest : place;
  }
};

}  // namespace eddyline::blocks
