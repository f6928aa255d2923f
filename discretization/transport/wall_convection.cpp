#include "discretization/transport/wall_convection.hpp"

#include <algorithm>
#include <unordered_map>
#include "discretization/grids/blocks/block_geometry.hpp"
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"

namespace eddyline::blocks {
namespace {

/// The Peclet number of a face up to which viscosity keeps the profile by itself.
constexpr Real resolved_peclet = 40;

/// Of n_i n_j, from which on the links of that plane have their full weight. It is an angle of 6 degrees.
constexpr Real full_tilt = 0.1;

bool is_resolved_wall(const Boundaries& boundaries, const BoundaryFace& face) {
  const BoundaryCondition& condition = boundaries.condition_of(face);
  return face.cuts_cell && condition.is_wall() && !condition.has_wall_model;
}

}  // namespace

template <class T>
bool WallConvection<T>::is_needed(BlockGeometry& grid) {
  const Boundaries& boundaries = grid.boundaries();
  const auto is_wall = [&](const BoundaryFace& face) { return is_resolved_wall(boundaries, face); };
  return grid.communicator().any(std::ranges::any_of(boundaries.faces(), is_wall));
}

template <class T>
WallConvection<T>::WallConvection(BlockGeometry& grid, Real viscosity)
    : grid_(grid),
      viscosity_(viscosity),
      forces_(grid.device(), grid.boundaries().all().size(), grid.cells().dimension()) {
  weigh_links();
  list_ratios();
}

/// A leaf has links in the planes in which its walls, or those of a neighbour, lie at an angle. The two weights of an
/// axis sum to 3/2 at most: more would reverse the convection of the shortest waves, which a deferred term cannot do.
template <class T>
void WallConvection<T>::weigh_links() {
  const LeafTopology& topology = grid_.topology();
  const LeafShape shape = topology.shape();
  std::vector<LeafLinks> links(topology.leaf_count());
  const auto raise = [](const Vec<float, 3>& candidates, Vec<float, 3>& weights) {
    for (int axis = 0; axis < 3; ++axis) weights[axis] = std::max(weights[axis], candidates[axis]);
  };
  // Calls visit(own, other) for each leaf and its neighbours on its level, as they were before.
  const auto spread = [&](const auto& visit) {
    const auto links_at = topology.with_ghosts([&, before = links](Index row) { return before[row / shape.cells()]; });
    for (Index leaf = 0; leaf < topology.leaf_count(); ++leaf) {
      for (int side = 0; side < shape.sides(); ++side) {
        if (topology.kind_beyond(leaf, side) != Kind::same) continue;
        links[leaf].flags |= 1U << side;
        visit(links[leaf], links_at(topology.adjacent(topology.row_at(leaf, shape.place_on(side, 0)), side).ids[0]));
      }
    }
  };

  for (const BoundaryFace& face : grid_.boundaries().faces()) {
    if (!is_resolved_wall(grid_.boundaries(), face)) continue;
    Vec<float, 3> weights;
    for (int axis = 0; axis < 3; ++axis) {
      const Real tilt = std::abs(face.normal[(axis + 1) % 3] * face.normal[(axis + 2) % 3]);
      weights[axis] = static_cast<float>(std::clamp(tilt / full_tilt - 1e-3, 0.0, 1.0));
    }
    raise(weights, links[face.cell / shape.cells()].weights);
  }
  spread([&](LeafLinks& own, const LeafLinks& other) { raise(other.weights, own.weights); });
  for (LeafLinks& leaf : links) {
    const auto [least, most] = std::ranges::minmax(leaf.weights.component);
    leaf.weights *= 1.5F / std::max(1.5F, leaf.weights[0] + leaf.weights[1] + leaf.weights[2] - least);
    if (most == 0) continue;
    leaf.flags |= LeafLinks::gives | LeafLinks::receives;
    linked_share_ += 1.0F / static_cast<float>(links.size());
  }
  spread([](LeafLinks& own, const LeafLinks& other) {
    if ((other.flags & LeafLinks::gives) != 0) own.flags |= LeafLinks::receives;
  });
  if (!grid_.communicator().any(linked_share_ > 0)) return;
  links_ = {grid_.device(), links};
  gifts_ = {grid_.device(), grid_.stencil().size(), 2 * square(shape.dimension)};
}

template <class T>
void WallConvection<T>::list_ratios() {
  const LeafTopology& topology = grid_.topology();
  const LeafShape shape = topology.shape();
  const Boundaries& boundaries = grid_.boundaries();
  std::vector<Index> walls;
  for (Index number = 0; number < boundaries.all().end; ++number) {
    if (is_resolved_wall(boundaries, boundaries.faces()[number])) walls.push_back(number);
  }
  const auto cell_of = [&](Index number) { return boundaries.faces()[number].cell; };
  std::vector<Index> by_cell = walls;
  parallel_sort(by_cell, [&](Index a, Index b) { return cell_of(a) < cell_of(b); });
  struct Link {
    Real distance = 0;
    bool is_cut = false;
  };
  const auto link_at = topology.with_ghosts([&](Index row) {
    const auto found = std::ranges::lower_bound(by_cell, row, {}, cell_of);
    if (found == by_cell.end() || cell_of(*found) != row) return Link{};
    return Link{boundaries.faces()[*found].distance, boundaries.faces()[*found].area > 0};
  });

  const auto push_faces = [&](Index k, std::vector<RatioFace>& faces) {
    const BoundaryFace& wall = boundaries.faces()[walls[k]];
    for (int side = 0; side < shape.sides(); ++side) {
      const Adjacent others = topology.adjacent(wall.cell, side);
      const Real aperture = grid_.cells().cuts().apertures.at(wall.cell, side);
      if (others.kind != Kind::same || others.count == 0 || aperture == 0) continue;
      const Link other = link_at(others.ids[0]);
      const Real farther = std::max(wall.distance, other.distance);
      const Real contrast = std::abs(wall.distance - other.distance) / farther;
      if (other.distance == 0 || (wall.area == 0 && !other.is_cut) || contrast < 1e-6) continue;
      const Real size = topology.cell_size(topology.level_of(wall.cell))[axis_of(side)];
      faces.push_back({topology.flux_position(wall.cell, side), grid_.stencil().beside(wall.cell, side),
                       static_cast<float>(other.distance / farther), static_cast<float>(wall.distance / farther),
                       static_cast<float>(contrast / (2 * size)),
                       static_cast<float>(resolved_peclet * viscosity_ * aperture / size)});
    }
  };
  const Ragged<RatioFace> faces = collect_lists<RatioFace>(static_cast<Index>(walls.size()), push_faces);
  const std::vector<RatioCell> cells = collect<RatioCell>(faces.size(), [&](Index k, std::vector<RatioCell>& found) {
    if (faces.length(k) == 0) return;
    const BoundaryFace& wall = boundaries.faces()[walls[k]];
    found.push_back({wall.cell, walls[k], static_cast<Index>(faces.start[k]), static_cast<Index>(faces.start[k + 1]),
                     wall.normal, grid_.cells().volume_of(wall.cell)});
  });
  cells_ = {grid_.device(), cells};
  faces_ = {grid_.device(), faces.values};
}

template <class T>
void WallConvection<T>::add(FieldView<T> u, View<const T> f, Real fastest, FieldView<float> frozen) {
  with_dimension(grid_.cells().dimension(), [&](auto D) {
    if (gifts_.components() == 0) return;
    const LeavesView<D> leaves = grid_.stencil().template view<D>();
    grid_.run(u, CoarseFine::ignored,
              LinkCorners<T, D>{leaves, grid_.apertures(), links_.view(), linked_share_, T(viscosity_), T(fastest), u,
                                f, gifts_.view()});
    grid_.run(gifts_.view(), CoarseFine::ignored,
              AddCornerLinks<D>{leaves, links_.view(), linked_share_, gifts_.view(), frozen});
  });
  launch(grid_.device(), {0, static_cast<Index>(cells_.size())},
         PenaliseWallRatio<T>{cells_.view(), faces_.view(), grid_.boundaries().given_velocities(), fastest, u, f,
                              frozen, forces_.view()});
}

template <class T>
Totals<4> WallConvection<T>::totals(Range faces, FieldView<const T> u) const {
  if (cells_.size() == 0) return {};
  return reduce(grid_.device(), faces, SumWallRatio<T>{grid_.boundaries().view().cell, u, forces_.view()});
}

template class WallConvection<float>;
template class WallConvection<double>;

}  // namespace eddyline::blocks
