/// The seven-point neighbourhood of a rank's leaves, on a device.
///
/// A leaf reads the leaves of its own level and rank in place. Behind its other sides stand planes of ghosts, stacked
/// into whole leaves so that they have a leaf's strides. A vector holds the rank's cells, then those that other ranks
/// send, then the planes.
#pragma once

#include <vector>

#include "discretization/grids/blocks/leaves/face_coefficients.hpp"
#include "discretization/grids/blocks/leaves/ghost_kernels.hpp"
#include "kernels/halo/halo.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline::blocks {

/// Leaves of one level alternate in two colours, except around an odd periodic count.
inline int colour_of(const Leaf& leaf) { return (leaf.position[0] + leaf.position[1] + leaf.position[2]) % 2; }

/// Whether a leaf reads another of its colour in place, or through ghosts, which stay as they are while both change.
enum class SameColour { in_place, frozen };

class LeafStencil {
 public:
  /// The fine faces of a coarse-fine face weigh as their `coefficients`. Fields have up to `max_components`.
  /// Collective.
  LeafStencil(Device& device, const LeafTopology& topology, const FaceCoefficients& coefficients, int max_components,
              SameColour same_colour = SameColour::in_place);

  Device& device() const { return device_; }
  const LeafTopology& topology() const { return topology_; }
  const Communicator& communicator() const { return topology_.rows().communicator(); }
  Range rows() const { return {0, topology_.rows().owned()}; }
  /// The length of a vector with its ghosts. Those behind the box's sides are left to the caller.
  Index size() const { return size_; }
  /// The position of the neighbour or ghost of a cell on a side of its leaf.
  Index behind(Index row, int side) const { return row + records_[row / topology_.shape().cells()].jump[side]; }
  /// The same of any cell.
  Index beside(Index row, int side) const {
    const LeafShape shape = topology_.shape();
    if (shape.place_of(row)[axis_of(side)] == shape.end_at(side)) return behind(row, side);
    return row + (is_upper(side) ? 1 : -1) * shape.stride(axis_of(side));
  }

  template <int D, int N = leaf_width>
  LeavesView<D, N> view() const {
    LeavesView<D, N> leaves{.records = device_records_.view(), .inverse_size = {}, .volume = topology_.cell_volume(0)};
    for (int axis = 0; axis < D; ++axis) leaves.inverse_size[axis] = 1 / topology_.cell_size(0)[axis];
    return leaves;
  }

  /// Those within the rank, and those that need another.
  std::array<const Array<CoarseFineFace>*, 2> coarse_fine_faces() const {
    return {&own_.coarse_fine_faces, &foreign_.coarse_fine_faces};
  }

  /// Takes new coefficients, of each side of the cells of `topology().map()`.
  void weigh_coarse_fine_faces(FieldView<const Real> coefficients);

  /// Runs a kernel that gathers from `field`, whose ghosts are renewed meanwhile. Its `inner` rows are of leaves that
  /// need no other rank.
  template <class T, Kernel K>
  auto run(FieldView<T> field, CoarseFine rule, Range inner, Range interface, const K& kernel) {
    fill(own_, rule, field, Stream::main);
    return std::get<Halo<T>>(halos_).overlap(field, inner, interface, kernel,
                                             [&] { fill(foreign_, rule, field, Stream::halo); });
  }
  /// The same for `rows_per_leaf` rows of each leaf, or for its cells.
  template <class T, Kernel K>
  auto run(FieldView<T> field, CoarseFine rule, const K& kernel, int rows_per_leaf = 0) {
    const int count = rows_per_leaf > 0 ? rows_per_leaf : topology_.shape().cells();
    const Index first = topology_.part().inner_leaves * count;
    return run(field, rule, {0, first}, {first, topology_.leaf_count() * count}, kernel);
  }

  template <class T>
  void exchange_halo(FieldView<T> field, CoarseFine rule) {
    run(field, rule, {}, {}, Axpy<T>{});
  }

  /// Gives the ghosts between levels another meaning, if the field has not changed since its halo was exchanged.
  template <class T>
  void rejoin_levels(FieldView<T> field, CoarseFine rule) {
    for (const Ghosts* ghosts : {&own_, &foreign_}) join_levels(*ghosts, rule, field, Stream::main);
  }

 private:
  struct Ghosts {
    Array<GhostCopy> copies;
    Array<CoarseFineFace> coarse_fine_faces;
    Array<CoarseSlopes> slopes;
  };

  bool has_ghosts(Index leaf, int side) const;
  void lay_out();
  void link_ghosts(const FaceCoefficients& coefficients);

  template <class T>
  void fill(const Ghosts& ghosts, CoarseFine rule, FieldView<T> field, Stream stream) {
    launch(device_, {0, static_cast<Index>(ghosts.copies.size())}, CopyGhosts<T>{ghosts.copies.view(), field}, stream);
    if (rule != CoarseFine::ignored) join_levels(ghosts, rule, field, stream);
  }

  template <class T>
  void join_levels(const Ghosts& ghosts, CoarseFine rule, FieldView<T> field, Stream stream) {
    const bool has_slopes = rule == CoarseFine::interpolated || rule == CoarseFine::face_value;
    const JoinLevels<T> join{ghosts.coarse_fine_faces.view(), rule, field,
                             has_slopes ? ghosts.slopes.view() : View<const CoarseSlopes>{}};
    launch(device_, {0, static_cast<Index>(ghosts.coarse_fine_faces.size())}, join, stream);
  }

  Device& device_;
  const LeafTopology& topology_;
  SameColour same_colour_;
  Index size_ = 0;
  std::vector<LeafRecord> records_;
  Array<LeafRecord> device_records_;
  Ghosts own_;
  Ghosts foreign_;  ///< Those that need another rank.
  std::tuple<Halo<float>, Halo<double>> halos_;
};

}  // namespace eddyline::blocks
