/// The cells around a rank's leaves, up to four deep and with edges and corners, on a device.
///
/// Each leaf has the positions of the 26 blocks around it. One that is no leaf of the same level and rank is a block
/// of ghosts: copies of another rank's cells or of coarser ones, means of finer ones, or mirror images in the box's
/// sides. A vector holds the rank's cells, then those that other ranks send, one cell without fluid, and those blocks.
#pragma once

#include <functional>

#include "discretization/grids/blocks/leaves/ghost_kernels.hpp"
#include "discretization/grids/blocks/leaves/leaf_topology.hpp"
#include "kernels/halo/halo.hpp"

namespace eddyline::blocks {

/// A ghost beyond a side of the box that is not periodic.
struct OuterGhost {
  Index position;
  Coordinates cell;  ///< Among all cells of its level.
};

class WideStencil {
 public:
  /// Whether the ghosts beyond a side, in line with that cell, repeat the last cell instead of mirroring the box.
  using Repeats = std::function<bool(int side, const Coordinates& cell)>;

  /// Fields have up to `max_components`. Collective.
  WideStencil(Device& device, const LeafTopology& topology, int max_components, const Repeats& repeats = {});

  /// Those that are filled on a stream. They are listed only if `repeats` was given.
  const std::vector<OuterGhost>& outer_ghosts(Stream stream) const {
    return (stream == Stream::main ? own_ : foreign_).outer;
  }

  /// With room for the ghosts, and with the cell that stands for the leaves which solids have taken.
  Field<Real> make_field(int components) const;

  template <int D>
  WideView<D> view() const {
    return {leaves_.view(), blocks_.view()};
  }

  /// Runs a kernel with `rows_per_leaf` rows for each leaf of `view`. It gathers from `field`, whose ghosts are renewed
  /// meanwhile. `on_filled` is called with each stream that has filled some.
  template <Kernel K, class Action>
  auto run(FieldView<Real> field, int rows_per_leaf, const K& kernel, const Action& on_filled) {
    const auto fill_on = [&](Stream stream) {
      fill(stream == Stream::main ? own_ : foreign_, field, stream);
      on_filled(stream);
    };
    fill_on(Stream::main);
    const Index first = inner_leaves_ * rows_per_leaf;
    return halo_.overlap(field, {0, first}, {first, static_cast<Index>(leaves_.size()) * rows_per_leaf}, kernel,
                         [&] { fill_on(Stream::halo); });
  }
  template <Kernel K>
  auto run(FieldView<Real> field, int rows_per_leaf, const K& kernel) {
    return run(field, rows_per_leaf, kernel, [](Stream /*stream*/) {});
  }

 private:
  struct Plan;
  struct Ghosts {
    Array<GhostCopy> copies;
    Array<GhostMean> means;
    std::vector<OuterGhost> outer;
  };

  WideStencil(Device& device, const Plan& plan, int max_components);
  void fill(const Ghosts& ghosts, FieldView<Real> field, Stream stream);

  Device& device_;
  Halo<Real> halo_;
  Index void_cell_;
  Index size_ = 0;
  Index inner_leaves_ = 0;
  Array<Index> leaves_;
  Array<Index> blocks_;
  Ghosts own_;
  Ghosts foreign_;  ///< Those that need another rank.
};

}  // namespace eddyline::blocks
