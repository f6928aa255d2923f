#include "discretization/blocks/flow_geometry.hpp"

#include <algorithm>
#include <cmath>

namespace eddyline::blocks {
namespace {

/// From the centre of a cell to that of one beside it, of the same level or the next.
Vec3 offset_to(const Forest& forest, Index cell, int side, Index other) {
  const auto size_of = [&](Index number) {
    return forest.cell_size(forest.leaves()[number / forest.cells_per_leaf()].level)[axis_of(side)];
  };
  Vec3 offset = forest.cell_centre(other) - forest.cell_centre(cell);
  offset[axis_of(side)] = outward(side) * (size_of(cell) + size_of(other)) / 2;
  return offset;
}

}  // namespace

FlowGeometry::FlowGeometry(Device& device, const Communicator& communicator, const BlockGrid& grid,
                           const std::vector<BoundaryCondition>& conditions)
    : grid_(grid),
      conditions_(conditions),
      topology_(communicator, grid.forest, grid.part, leaf_width),
      cuts_(topology_, grid),
      stencil_(device, topology_, cuts_.apertures, square(grid.forest.dimension()) + 1),
      apertures_(device, cuts_.apertures) {
  const int cells = topology_.shape().cells();
  for (Index leaf = 0; leaf < topology_.leaf_count(); ++leaf) {
    Real fluid = cells;
    for (int i = 0; i < cells && cuts_.apertures.is_stored(leaf); ++i) fluid -= 1 - cuts_.fluid_share(leaf * cells + i);
    total_volume_ += fluid * topology_.cell_volume(topology_.leaf(leaf).level);
  }
  total_volume_ = communicator.sum(total_volume_);
}

Layout FlowGeometry::layout() const {
  return {.dimension = topology_.shape().dimension,
          .cells = topology_.rows().owned(),
          .cells_and_ghosts = wall_ghost(cuts_.walls.size()),
          .fluxes = Offset{topology_.leaf_count()} * topology_.shape().faces()};
}

Vec3 FlowGeometry::face_centre(Index row, int side) const {
  Vec3 centre = grid_.forest.cell_centre(topology_.cell_of_row(row));
  centre[axis_of(side)] = (is_upper(side) ? grid_.forest.box().upper : grid_.forest.box().lower)[axis_of(side)];
  return centre;
}

bool FlowGeometry::is_outflow(Index row, int side) const {
  return conditions_[grid_.boundary_at(side, face_centre(row, side))].type == BoundaryType::outflow;
}

std::optional<FaceCoefficients> FlowGeometry::scalar_weights() const {
  return weights_with([](const BoundaryCondition& solid) { return !solid.options.scalar; });
}

FaceCoefficients FlowGeometry::whole_stress_weights() const {
  auto weights = weights_with([](const BoundaryCondition& solid) { return solid.type == BoundaryType::slip; });
  return weights ? *std::move(weights) : viscous_weights();
}

std::optional<FaceCoefficients> FlowGeometry::weights_with(bool (*is_insulated)(const BoundaryCondition&)) const {
  std::vector<bool> insulated(grid_.solids.size());
  for (Index solid = 0; solid < std::ssize(insulated); ++solid)
    insulated[solid] = is_insulated(conditions_[grid_.boundary_of_solid(solid)]);
  if (std::ranges::count(insulated, true) == 0) return {};
  return closed_at_outflows(CutCells(topology_, grid_, insulated).viscous);
}

FaceCoefficients FlowGeometry::closed_at_outflows(FaceCoefficients weights) const {
  topology_.for_each_side_cell(Kind::outside, [&](Index row, int side) {
    if (is_outflow(row, side)) weights.set(row, side, 0);
  });
  return weights;
}

/// As on a mesh, a residual is measured over its cell's surface. On one level that would only scale it.
BlockSystem FlowGeometry::pressure_system() const {
  BlockSystem system{cuts_.apertures, [this](Index row, int side) { return is_outflow(row, side); }};
  const bool has_levels = grid_.forest.finest_level() > 0;
  if (!has_levels && grid_.solids.empty()) return system;
  for (Index row = 0; row < topology_.rows().owned(); ++row) {
    const int level = topology_.level_of(row);
    const int halvings = level * (topology_.shape().dimension - 1);
    system.volumes.push_back(std::ldexp(cuts_.fluid_share(row), -halvings - level));
    if (has_levels) system.norm_weights.push_back(std::ldexp(1.0F, halvings));
  }
  return system;
}

void FlowGeometry::find_samples(BoundaryFace& face) const {
  const LeafShape shape = topology_.shape();
  const Vec3 size = topology_.cell_size(topology_.level_of(face.cell));
  Real reach = 0;
  for (int axis = 0; axis < shape.dimension; ++axis) reach += std::abs(face.normal[axis]) * size[axis] / 2;
  // A cut cell's velocity is that halfway through its fluid.
  const auto distance_of = [&](Real centre) { return std::max(centre, (centre + reach) / 2); };
  const Real centre = dot(face.centre - grid_.forest.cell_centre(topology_.cell_of_row(face.cell)), face.normal);
  face.distance = distance_of(centre);
  face.outer = {face.cell, face.distance};
  for (int side = 0; side < shape.sides(); ++side) {
    const int axis = axis_of(side);
    const bool leaves_leaf = shape.place_of(face.cell)[axis] == shape.end_at(side);
    if (leaves_leaf && topology_.kind_beyond(face.cell / shape.cells(), side) == Kind::outside) continue;
    const Real distance = distance_of(centre - outward(side) * face.normal[axis] * size[axis]);
    if (cuts_.apertures.at(face.cell, side) == 0 || distance <= (1 + 1e-6) * face.outer.distance) continue;
    const Index beside = face.cell + (is_upper(side) ? 1 : -1) * shape.stride(axis);
    face.outer = {leaves_leaf ? stencil_.behind(face.cell, side) : beside, distance};
  }
}

Boundaries FlowGeometry::make_boundaries(Real viscosity) const {
  const LeafShape shape = topology_.shape();
  std::vector<BoundaryFace> faces;
  topology_.for_each_side_cell(Kind::outside, [&](Index row, int side) {
    const Real aperture = cuts_.apertures.at(row, side);
    if (aperture == 0) return;
    const Real depth = topology_.cell_size(topology_.level_of(row))[axis_of(side)];
    const Real area = aperture * topology_.cell_volume(topology_.level_of(row)) / depth;
    const Offset flux = Offset{row / shape.cells()} * shape.faces() + shape.face_at(shape.place_of(row), side);
    faces.push_back({.boundary = grid_.boundary_at(side, face_centre(row, side)),
                     .cell = row,
                     .ghost = stencil_.behind(row, side),
                     .flux = {flux, outward(side)},
                     .centre = face_centre(row, side),
                     .normal = as<Real>(direction_of(side)),
                     .area = area,
                     .a = area / depth,
                     .inverse_depth = aperture / depth});
  });
  for (std::size_t link = 0; const WallLink& wall : cuts_.walls) {
    faces.push_back({.boundary = grid_.boundary_of_solid(wall.solid),
                     .cell = wall.row,
                     .ghost = wall_ghost(link++),
                     .centre = grid_.forest.cell_centre(topology_.cell_of_row(wall.row)) + wall.point,
                     .normal = wall.normal,
                     .area = wall.area,
                     .a = wall.conductance / 2,
                     .inverse_depth = wall.area / topology_.cell_volume(topology_.level_of(wall.row)),
                     .cuts_cell = true});
  }
  for (BoundaryFace& face : faces) find_samples(face);
  return {stencil_.device(), stencil_.communicator(), shape.dimension, grid_.boundary_names, conditions_, faces,
          viscosity};
}

BodyForce FlowGeometry::make_force(const VectorFunction& function) const {
  const Vec3 size = topology_.cell_size(grid_.forest.finest_level());
  Real inverse_width = 0;
  for (int axis = 0; axis < topology_.shape().dimension; ++axis) inverse_width += 1 / size[axis];
  const auto centre_of = [this](Index row) { return grid_.forest.cell_centre(topology_.cell_of_row(row)); };
  return {stencil_.device(), stencil_.communicator(), layout(), centre_of, inverse_width, function};
}

Probes FlowGeometry::make_probes(const std::vector<Vec3>& points) const {
  return {stencil_.device(), stencil_.communicator(), probe_grid(), points};
}

ProbeGrid FlowGeometry::probe_grid() const {
  const Forest& forest = grid_.forest;
  ProbeGrid grid{.dimension = forest.dimension()};
  const auto is_fluid = [this](const Vec3& centre) {
    return std::ranges::none_of(grid_.solids, [&](const NamedSolid& solid) { return contains(*solid.shape, centre); });
  };
  grid.locate = [this, is_fluid](const Vec3& point) {
    const std::optional<FoundBlockCell> found = find_cell(grid_, point, stencil_.communicator());
    return found ? ProbeGrid::Step{found->number, found->centre - point, is_fluid(found->centre)} : ProbeGrid::Step{};
  };
  grid.row_of = [&](GlobalIndex cell) {
    const Index position = grid_.part.position_of(cell / forest.cells_per_leaf());
    if (position == no_index) return no_index;
    return position * forest.cells_per_leaf() + static_cast<Index>(cell % forest.cells_per_leaf());
  };
  grid.neighbours = [this, &forest, is_fluid](Index row) {
    const Index cell = topology_.cell_of_row(row);
    std::vector<ProbeGrid::Step> steps;
    for (int side = 0; side < 2 * forest.dimension(); ++side) {
      for (const Index other : forest.across(cell, side).cells) {
        if (other == no_index) continue;
        steps.push_back({grid_.part.number_of_cell(forest, other), offset_to(forest, cell, side, other),
                         is_fluid(forest.cell_centre(other))});
      }
    }
    return steps;
  };
  return grid;
}

}  // namespace eddyline::blocks
