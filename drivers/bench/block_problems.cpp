#include "drivers/bench/block_problems.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/spelling.hpp"
#include "discretization/blocks/cut_cells.hpp"
#include "drivers/case/placing.hpp"

namespace eddyline {
namespace {

BlockGrid grid_of(const std::string& name, int n, const Communicator& communicator) {
  if (std::ranges::count(BlockProblem::names(), name) == 0) {
    throw InputError({"--problem"}, fmt::format("there is no problem '{}'", name),
                     spelling_hint(name, BlockProblem::names()));
  }
  const Box box{.upper = {name == "long" ? 4.0 : 1.0, 1, 1}, .cells = {n, n, n}};
  std::vector<NamedSolid> solids;
  std::vector<Refinement> refinements;
  if (name == "sphere") {
    solids.push_back({name, {}, solid_where_negative([](const Vec3& x) {
                        return norm(x - Vec3{0.4, 0.5, 0.5}) - 0.1;
                      })});
    refinements.push_back({3, Refinement::NearSolid{}});
  }
  return with_place({"--size"}, [&] { return make_block_grid(box, solids, refinements, communicator); });
}

/// The bubbles have a radius of 0.08, and their centres lie at 0.125 + 0.25 i along each axis.
Real density_at(Vec3 x) {
  for (Real& coordinate : x.component) coordinate -= 0.125 + 0.25 * std::floor(4 * coordinate);
  return dot(x, x) < square(0.08) ? 0.001 : 1;
}

}  // namespace

BlockProblem::BlockProblem(const std::string& name, int n, const Communicator& communicator)
    : grid_(grid_of(name, n, communicator)),
      topology_(communicator, grid_.forest, grid_.part, leaf_width),
      system_{blocks::FaceCoefficients(topology_), [](Index /*row*/, int /*side*/) { return true; }},
      b_(topology_.rows().owned(), 1) {
  if (name == "J") add_bubbles();
  if (name == "sphere") add_sphere();
}

/// A face's coefficient is 2 / (rho_1 + rho_2), or on a side of the box 1 / rho.
void BlockProblem::add_bubbles() {
  constexpr blocks::LeafShape shape;
  constexpr blocks::LeafShape padded{.width = leaf_width + 2};
  const Index n = grid_.forest.box().cells[0];
  std::vector<Real> density(padded.cells());
  for (Index leaf = 0; leaf < topology_.leaf_count(); ++leaf) {
    for (int i = 0; i < padded.cells(); ++i) {
      const Coordinates position = leaf_width * topology_.leaf(leaf).position + padded.place_of(i);
      Vec3 centre{};
      for (int axis = 0; axis < 3; ++axis) centre[axis] = (std::clamp(position[axis], 1, n) - 0.5) / n;
      density[i] = density_at(centre);
    }
    if (std::ranges::min(density) == 1) continue;
    const std::span<Real> faces = system_.coefficients.of_leaf(leaf);
    for (int i = 0; i < shape.cells(); ++i) {
      const Coordinates place = shape.place_of(i) + Coordinates{1, 1, 1};
      for (int side = 0; side < shape.sides(); ++side) {
        const Real sum = density[padded.cell_at(place)] + density[padded.cell_at(place + direction_of(side))];
        faces[shape.face_at(shape.place_of(i), side)] = 2 / sum;
      }
    }
  }
}

void BlockProblem::add_sphere() {
  const blocks::CutCells cuts(topology_, grid_);
  system_ = {cuts.apertures, [](Index /*row*/, int side) { return side == 1; }};
  for (Index row = 0; row < std::ssize(b_); ++row)
    b_[row] = std::ldexp(cuts.fluid_share(row), -3 * topology_.level_of(row));
}

}  // namespace eddyline
