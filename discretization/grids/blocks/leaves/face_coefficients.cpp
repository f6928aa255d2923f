#include "discretization/grids/blocks/leaves/face_coefficients.hpp"

namespace eddyline::blocks {

std::array<Real, 6> FaceCoefficients::around(Index row) const {
  std::array<Real, 6> values{};
  std::fill_n(values.begin(), shape_.sides(), 1);
  const Index block = blocks_[row / shape_.cells()];
  if (block == no_index) return values;
  const Real* const faces = values_.data() + Offset{block} * shape_.faces();
  const Coordinates place = shape_.place_of(row);
  for (int side = 0; side < shape_.sides(); ++side) values[side] = faces[shape_.face_at(place, side)];
  return values;
}

void FaceCoefficients::set(Index row, int side, Real value) {
  if (value == at(row, side)) return;
  of_leaf(row / shape_.cells());
  values_[position(row, side)] = value;
}

std::span<Real> FaceCoefficients::of_leaf(Index leaf) {
  if (!is_stored(leaf)) {
    blocks_[leaf] = static_cast<Index>(std::ssize(values_) / shape_.faces());
    values_.resize(values_.size() + shape_.faces(), 1);
  }
  return std::span(values_).subspan(Offset{blocks_[leaf]} * shape_.faces(), shape_.faces());
}

FaceCoefficients FaceCoefficients::all_stored() const {
  FaceCoefficients all = *this;
  const Offset faces = shape_.faces();
  all.values_.assign(blocks_.size() * faces, 1);
  for (Index leaf = 0; leaf < std::ssize(blocks_); ++leaf) {
    all.blocks_[leaf] = leaf;
    if (is_stored(leaf))
      std::copy_n(values_.begin() + blocks_[leaf] * faces, faces, all.values_.begin() + leaf * faces);
  }
  return all;
}

FaceCoefficients FaceCoefficients::coarsened(const LeafTopology& coarse) const {
  FaceCoefficients means(coarse);
  const LeafShape children{shape_.dimension, 2};
  for (Index leaf = 0; leaf < coarse.leaf_count(); ++leaf) {
    if (!is_stored(leaf)) continue;
    const Real* fine = values_.data() + Offset{blocks_[leaf]} * shape_.faces();
    const std::span<Real> faces = means.of_leaf(leaf);
    for (int cell = 0; cell < means.shape_.cells(); ++cell) {
      const Coordinates place = means.shape_.place_of(cell);
      for (int side = 0; side < shape_.sides(); ++side) {
        Real sum = 0;
        for (int i = 0; i < children.side_cells(); ++i) {
          sum += fine[shape_.face_at(2 * place + children.place_on(side, i), side)];
        }
        faces[means.shape_.face_at(place, side)] = sum / children.side_cells();
      }
    }
  }
  return means;
}

void scale_between_levels(const LeafTopology& topology, FaceCoefficients& coefficients) {
  for (const Kind kind : {Kind::coarser, Kind::finer}) {
    const Real factor = kind == Kind::coarser ? 2.0 / 3 : 4.0 / 3;
    topology.for_each_side_cell(
        kind, [&](Index row, int side) { coefficients.set(row, side, factor * coefficients.at(row, side)); });
  }
}

}  // namespace eddyline::blocks
