/// A number for each face of a rank's leaves, stored only for those where it is not one throughout.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "core/memory/array.hpp"
#include "discretization/grids/blocks/leaves/leaf_topology.hpp"
#include "discretization/grids/blocks/leaves/leaf_view.hpp"

namespace eddyline::blocks {

/// On the host. A copy shares each leaf's numbers until it changes them. Threads may change different leaves at once.
class FaceCoefficients {
 public:
  explicit FaceCoefficients(const LeafTopology& topology) : shape_(topology.shape()), leaves_(topology.leaf_count()) {}

  LeafShape shape() const { return shape_; }
  Index leaf_count() const { return static_cast<Index>(leaves_.size()); }
  bool is_stored(Index leaf) const { return leaves_[leaf] != nullptr; }
  std::vector<Index> stored_leaves() const;
  /// For each leaf, its place among the stored ones, or `no_index`.
  std::vector<Index> blocks() const;

  /// Empty if the leaf is not stored.
  std::span<const Real> faces_of(Index leaf) const {
    return {leaves_[leaf].get(), static_cast<std::size_t>(is_stored(leaf) ? shape_.faces() : 0)};
  }
  Real at(Index row, int side) const {
    const Real* const faces = leaves_[shape_.leaf_of(row)].get();
    return faces != nullptr ? faces[shape_.face_at(shape_.place_of(row), side)] : 1;
  }
  std::array<Real, 6> around(Index row) const;

  void set(Index row, int side, Real value);
  /// All the faces of a leaf, which is stored from now on.
  std::span<Real> of_leaf(Index leaf);

  /// On leaves of half the width, each the mean of the faces that it covers.
  FaceCoefficients coarsened(const LeafTopology& coarse) const;

 private:
  HostShape shape_;
  std::vector<std::shared_ptr<Real[]>> leaves_;
};

/// Cells of two levels are 3/2 of the finer one's size apart. This makes the coefficients between them allow for it.
void scale_between_levels(const LeafTopology& topology, FaceCoefficients& coefficients);

template <class T>
class DeviceCoefficients {
 public:
  DeviceCoefficients(Device& device, const FaceCoefficients& given);
  /// With every leaf stored, in their order, for a kernel to fill.
  DeviceCoefficients(Device& device, const LeafTopology& topology);

  CoefficientView<T> view() const { return {blocks_.view(), values_.view(), bytes_per_cell_}; }

  /// These two need every leaf stored.
  View<T> values() { return values_.view(); }
  FaceCoefficients download(const LeafTopology& topology) const;

 private:
  Array<T> values_;
  Array<Index> blocks_;
  float bytes_per_cell_ = 0;
};

}  // namespace eddyline::blocks
