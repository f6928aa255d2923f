#include "drivers/bench/block_problems.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/spelling.hpp"
#include "discretization/grids/blocks/cut_cells.hpp"
#include "discretization/input/placing.hpp"

namespace eddyline {
namespace {

/// The bundle's lengths, over its width of 104 mm.
constexpr Real pin_pitch = 13.0 / 104;
constexpr Real pin_radius = 4.5 / 104;
constexpr Real bubble_radius = 3.0 / 104;

Real from_multiple(Real x, Real period) { return x - period * std::rint(x / period); }

Real distance_to_pins(const Vec3& x) {
  return norm({from_multiple(x[0] - pin_pitch / 2, pin_pitch), from_multiple(x[1] - pin_pitch / 2, pin_pitch), 0}) -
         pin_radius;
}

Real density_in_bundle(Vec3 x) {
  const Vec3 from_bubble{from_multiple(x[0], pin_pitch), from_multiple(x[1], pin_pitch),
                         from_multiple(x[2] - pin_pitch, 2 * pin_pitch)};
  return norm(from_bubble) < bubble_radius ? 0.001 : 1;
}

BlockGrid grid_of(const std::string& name, int n, const Communicator& communicator) {
  if (std::ranges::count(BlockProblem::names(), name) == 0) {
    throw InputError({"--problem"}, fmt::format("there is no problem '{}'", name),
                     spelling_hint(name, BlockProblem::names()));
  }
  const int height = name == "bundle" ? 3 : 1;
  const Box box{.upper = {name == "long" ? 4.0 : 1.0, 1, 1.0 * height}, .cells = {n, n, height * n}};
  std::vector<NamedSolid> solids;
  std::vector<Refinement> refinements;
  if (name == "bundle") solids.push_back({"pins", {}, solid_where_negative(distance_to_pins)});
  if (name == "sphere") {
    solids.push_back({name, {}, solid_where_negative([](const Vec3& x) {
                        return norm(x - Vec3{0.4, 0.5, 0.5}) - 0.1;
                      })});
    refinements.push_back({3, Refinement::NearSolid{}});
  }
  return with_place({"--size"}, [&] { return make_block_grid(box, solids, refinements, communicator); });
}

/// The bubbles have a radius of 0.08, and their centres lie at 0.125 + 0.25 i along each axis.
Real density_in_lattice(Vec3 x) {
  for (Real& coordinate : x.component) coordinate -= 0.125 + 0.25 * std::floor(4 * coordinate);
  return dot(x, x) < square(0.08) ? 0.001 : 1;
}

}  // namespace

BlockProblem::BlockProblem(const std::string& name, int n, const Communicator& communicator)
    : grid_(grid_of(name, n, communicator)),
      topology_(communicator, grid_.forest, grid_.part, leaf_width),
      system_{blocks::FaceCoefficients(topology_), [](Index /*row*/, int /*side*/) { return true; }},
      b_(topology_.rows().owned(), 1) {
  if (name == "J") add_bubbles(density_in_lattice);
  if (name == "sphere") add_solids(1);
  if (name != "bundle") return;
  add_solids(5);
  add_bubbles(density_in_bundle);
  // The divergence of (1 / rho - 1) g. With ones, round-off alone would leave a residual above 1e-8 in so long a duct.
  for (Index row = 0; row < std::ssize(b_); ++row)
    b_[row] = system_.coefficients.at(row, 5) - system_.coefficients.at(row, 4);
}

double BlockProblem::share_left_out() const {
  const Coordinates counts = block_counts(grid_.forest.box(), 0);
  return std::max(0.0, 1 - grid_.part.total_leaves / (1.0 * counts[0] * counts[1] * counts[2]));
}

/// A face's coefficient is its aperture times 2 / (rho_1 + rho_2), or on a side of the box 1 / rho.
void BlockProblem::add_bubbles(Real (*density_at)(Vec3)) {
  constexpr blocks::LeafShape shape;
  constexpr blocks::LeafShape padded{.width = leaf_width + 2};
  const std::array<Index, 3>& n = grid_.forest.box().cells;
  std::vector<Real> density(padded.cells());
  for (Index leaf = 0; leaf < topology_.leaf_count(); ++leaf) {
    for (int i = 0; i < padded.cells(); ++i) {
      const Coordinates position = leaf_width * topology_.leaf(leaf).position + padded.place_of(i);
      Vec3 centre{};
      for (int axis = 0; axis < 3; ++axis) centre[axis] = (std::clamp(position[axis], 1, n[axis]) - 0.5) / n[0];
      density[i] = density_at(centre);
    }
    if (std::ranges::min(density) == 1) continue;
    const std::span<Real> faces = system_.coefficients.of_leaf(leaf);
    for (int i = 0; i < shape.cells(); ++i) {
      const Coordinates place = shape.place_of(i) + Coordinates{1, 1, 1};
      for (int side = 0; side < shape.sides(); ++side) {
        if (is_upper(side) && shape.place_of(i)[axis_of(side)] != shape.end_at(side)) continue;
        const Real sum = density[padded.cell_at(place)] + density[padded.cell_at(place + direction_of(side))];
        faces[shape.face_at(shape.place_of(i), side)] *= 2 / sum;
      }
    }
  }
}

void BlockProblem::add_solids(int open_side) {
  const blocks::CutCells cuts(topology_, grid_);
  system_ = {cuts.apertures, [=](Index /*row*/, int side) { return side == open_side; }};
  for (Index row = 0; row < std::ssize(b_); ++row)
    b_[row] = std::ldexp(cuts.fluid_share(row), -3 * topology_.level_of(row));
}

}  // namespace eddyline
