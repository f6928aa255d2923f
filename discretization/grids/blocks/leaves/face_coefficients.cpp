#include "discretization/grids/blocks/leaves/face_coefficients.hpp"

#include <numeric>

#include "core/memory/staged_upload.hpp"
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"

namespace eddyline::blocks {

std::vector<Index> FaceCoefficients::stored_leaves() const {
  std::vector<Index> stored;
  for (Index leaf = 0; leaf < leaf_count(); ++leaf) {
    if (is_stored(leaf)) stored.push_back(leaf);
  }
  return stored;
}

std::vector<Index> FaceCoefficients::blocks() const {
  std::vector<Index> blocks(leaves_.size(), no_index);
  for (Index block = 0; const Index leaf : stored_leaves()) blocks[leaf] = block++;
  return blocks;
}

std::array<Real, 6> FaceCoefficients::around(Index row) const {
  const Real* const faces = leaves_[shape_.leaf_of(row)].get();
  const Real third = shape_.dimension == 3 ? 1 : 0;
  std::array<Real, 6> values{1, 1, 1, 1, third, third};
  if (faces == nullptr) return values;
  const Coordinates place = shape_.place_of(row);
  UNROLL for (int side = 0; side < 6; ++side) {
    if (side < shape_.sides()) values[side] = faces[shape_.face_at(place, side)];
  }
  return values;
}

void FaceCoefficients::set(Index row, int side, Real value) {
  if (value != at(row, side)) of_leaf(shape_.leaf_of(row))[shape_.face_at(shape_.place_of(row), side)] = value;
}

std::span<Real> FaceCoefficients::of_leaf(Index leaf) {
  std::shared_ptr<Real[]>& faces = leaves_[leaf];
  if (faces.use_count() != 1) {
    std::shared_ptr<Real[]> own = std::make_unique_for_overwrite<Real[]>(shape_.faces());
    faces ? std::copy_n(faces.get(), shape_.faces(), own.get()) : std::fill_n(own.get(), shape_.faces(), 1);
    faces = std::move(own);
  }
  return {faces.get(), static_cast<std::size_t>(shape_.faces())};
}

FaceCoefficients FaceCoefficients::coarsened(const LeafTopology& coarse) const {
  FaceCoefficients means(coarse);
  const LeafShape children{shape_.dimension, 2};
  std::vector<std::array<int, 4>> covered(means.shape_.faces());
  for (int cell = 0; cell < means.shape_.cells(); ++cell) {
    const Coordinates place = means.shape_.place_of(cell);
    for (int side = 0; side < shape_.sides(); ++side) {
      for (int i = 0; i < children.side_cells(); ++i)
        covered[means.shape_.face_at(place, side)][i] = shape_.face_at(2 * place + children.place_on(side, i), side);
    }
  }
  for_each_leaf(coarse, [&](Index leaf) {
    if (!is_stored(leaf)) return;
    const std::span<const Real> fine = faces_of(leaf);
    std::ranges::transform(covered, means.of_leaf(leaf).begin(), [&](const std::array<int, 4>& faces) {
      Real sum = 0;
      for (int i = 0; i < children.side_cells(); ++i) sum += fine[faces[i]];
      return sum / children.side_cells();
    });
  });
  return means;
}

void scale_between_levels(const LeafTopology& topology, FaceCoefficients& coefficients) {
  for (const Kind kind : {Kind::coarser, Kind::finer}) {
    const Real factor = kind == Kind::coarser ? 2.0 / 3 : 4.0 / 3;
    for_side_cells(topology, towards(kind, topology),
                   [&](Index row, int side) { coefficients.set(row, side, factor * coefficients.at(row, side)); });
  }
}

template <class T>
DeviceCoefficients<T>::DeviceCoefficients(Device& device, const FaceCoefficients& given) {
  const std::vector<Index> stored = given.stored_leaves();
  if (stored.empty()) return;
  const auto convert = [&](Index block, T* values) { std::ranges::copy(given.faces_of(stored[block]), values); };
  values_ = upload_blocks<T>(device, static_cast<Index>(stored.size()), given.shape().faces(), convert);
  blocks_ = {device, given.blocks()};
  bytes_per_cell_ = static_cast<float>(values_.bytes()) / static_cast<float>(blocks_.size() * given.shape().cells());
}

template <class T>
DeviceCoefficients<T>::DeviceCoefficients(Device& device, const LeafTopology& topology)
    : values_(device, Offset{topology.leaf_count()} * topology.shape().faces()),
      bytes_per_cell_(static_cast<float>(topology.shape().faces() * sizeof(T)) /
                      static_cast<float>(topology.shape().cells())) {
  std::vector<Index> leaves(topology.leaf_count());
  std::iota(leaves.begin(), leaves.end(), 0);
  blocks_ = {device, leaves};
}

template <class T>
FaceCoefficients DeviceCoefficients<T>::download(const LeafTopology& topology) const {
  const std::vector<T> values = values_.download();
  const Offset faces = topology.shape().faces();
  FaceCoefficients result(topology);
  for_each_leaf(topology,
                [&](Index leaf) { std::copy_n(values.begin() + leaf * faces, faces, result.of_leaf(leaf).begin()); });
  return result;
}

template class DeviceCoefficients<float>;
template class DeviceCoefficients<double>;

}  // namespace eddyline::blocks
