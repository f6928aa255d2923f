#include "discretization/poisson/blocks/shared_coefficients.hpp"

#include <string_view>
#include <unordered_map>

#include "core/memory/staged_upload.hpp"
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"

namespace eddyline::blocks {
namespace {

/// For each stored leaf, the first with the same coefficients. One with a fixed cell is like no other.
std::vector<Index> first_equal_leaves(const FaceCoefficients& given, const FixedCells& fixed) {
  const auto hash_of = [&](Index leaf) {
    const std::span<const Real> faces = given.faces_of(leaf);
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(faces.data()), faces.size_bytes()});
  };
  const std::vector<std::size_t> hashes = tabulate(given.leaf_count(), hash_of, leaf_grain);
  std::vector<Index> first(given.leaf_count(), no_index);
  for (const auto& [row, k] : fixed) first[row / given.shape().cells()] = row / given.shape().cells();
  std::unordered_map<std::size_t, Index> first_of_hash;
  for (const Index leaf : given.stored_leaves()) {
    if (first[leaf] == no_index) first[leaf] = first_of_hash.try_emplace(hashes[leaf], leaf).first->second;
  }
  const auto confirm = [&](Index leaf) {
    if (first[leaf] == no_index || first[leaf] == leaf) return;
    if (!std::ranges::equal(given.faces_of(leaf), given.faces_of(first[leaf]))) first[leaf] = leaf;
  };
  parallel_for(given.leaf_count(), confirm, leaf_grain);
  return first;
}

}  // namespace

template <class T>
SharedCoefficients<T>::SharedCoefficients(Device& device, const FaceCoefficients& given, const FixedCells& fixed) {
  std::vector<Index> blocks = first_equal_leaves(given, fixed);
  std::vector<Index> distinct;
  for (Index leaf = 0; leaf < given.leaf_count(); ++leaf) {
    const Index first = blocks[leaf];
    if (first == leaf) distinct.push_back(leaf);
    if (first != no_index) blocks[leaf] = first == leaf ? static_cast<Index>(distinct.size()) - 1 : blocks[first];
  }
  if (distinct.empty()) return;
  const LeafShape shape = given.shape();
  const auto convert = [&](Index block, T* values) { std::ranges::copy(given.faces_of(distinct[block]), values); };
  values_ = upload_blocks<T>(device, static_cast<Index>(distinct.size()), shape.faces(), convert);
  fixed_ = {device, converted<T>(in_blocks(blocks, shape, fixed))};
  blocks_ = {device, blocks};
  bytes_per_cell_ = static_cast<float>(values_.bytes()) / static_cast<float>(blocks_.size() * shape.cells());
}

template class SharedCoefficients<float>;
template class SharedCoefficients<double>;

}  // namespace eddyline::blocks
