/// A number for each face of a rank's leaves, stored only for those where it is not one throughout.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/memory/array.hpp"
#include "discretization/grids/blocks/leaves/leaf_topology.hpp"
#include "discretization/grids/blocks/leaves/leaf_view.hpp"

namespace eddyline::blocks {

/// On the host.
class FaceCoefficients {
 public:
  explicit FaceCoefficients(const LeafTopology& topology)
      : shape_(topology.shape()), blocks_(topology.leaf_count(), no_index) {}

  LeafShape shape() const { return shape_; }
  bool is_stored(Index leaf) const { return blocks_[leaf] != no_index; }
  const std::vector<Index>& blocks() const { return blocks_; }
  const std::vector<Real>& values() const { return values_; }

  Real at(Index row, int side) const { return is_stored(row / shape_.cells()) ? values_[position(row, side)] : 1; }
  std::array<Real, 6> around(Index row) const;

  void set(Index row, int side, Real value);
  /// All the faces of a leaf, which is stored from now on.
  std::span<Real> of_leaf(Index leaf);

  /// The same, with every leaf stored, in their order.
  FaceCoefficients all_stored() const;

  /// On leaves of half the width, each the mean of the faces that it covers.
  FaceCoefficients coarsened(const LeafTopology& coarse) const;

 private:
  Offset position(Index row, int side) const {
    return Offset{blocks_[row / shape_.cells()]} * shape_.faces() + shape_.face_at(shape_.place_of(row), side);
  }

  LeafShape shape_;
  std::vector<Index> blocks_;
  std::vector<Real> values_;
};

/// Cells of two levels are 3/2 of the finer one's size apart. This makes the coefficients between them allow for it.
void scale_between_levels(const LeafTopology& topology, FaceCoefficients& coefficients);

template <class T>
class DeviceCoefficients {
 public:
  DeviceCoefficients(Device& device, const FaceCoefficients& given)
      : values_(device, std::vector<T>(given.values().begin(), given.values().end())) {
    if (values_.size() == 0) return;
    blocks_ = {device, given.blocks()};
    bytes_per_cell_ = static_cast<float>(values_.bytes()) / static_cast<float>(blocks_.size() * given.shape().cells());
  }

  CoefficientView<T> view() const { return {blocks_.view(), values_.view(), bytes_per_cell_}; }

  /// These two need every leaf stored, in their order.
  View<T> values() { return values_.view(); }
  FaceCoefficients download(const LeafTopology& topology) const {
    const std::vector<T> values = values_.download();
    const Offset faces = topology.shape().faces();
    FaceCoefficients result(topology);
    for (Index leaf = 0; leaf < topology.leaf_count(); ++leaf)
      std::copy_n(values.begin() + leaf * faces, faces, result.of_leaf(leaf).begin());
    return result;
  }

 private:
  Array<T> values_;
  Array<Index> blocks_;
  float bytes_per_cell_ = 0;
};

}  // namespace eddyline::blocks
