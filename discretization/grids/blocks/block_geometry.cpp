#include "discretization/grids/blocks/block_geometry.hpp"

#include <algorithm>
#include <cmath>
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"
#include "meshes/forest/block_nodes.hpp"

namespace eddyline::blocks {
namespace {

std::vector<bool> open_solids(const BlockGrid& grid, const std::vector<BoundaryCondition>& conditions) {
  std::vector<bool> open(grid.wall_count());
  for (Index solid = 0; solid < grid.wall_count(); ++solid)
    open[solid] = !conditions[grid.boundary_of_solid(solid)].is_closed();
  return open;
}

}  // namespace

BlockGeometry::BlockGeometry(Device& device, const Communicator& communicator, const BlockGrid& grid,
                             const std::vector<BoundaryCondition>& conditions, int order)
    : cells_(device, communicator, grid, open_solids(grid, conditions), order / 2),
      stencil_(device, topology(), cells_.cuts().apertures, 2 * square(grid.forest.dimension())),
      apertures_(device, cells_.cuts().apertures),
      wide_faces_(device, order == 4 ? find_wide_faces(cells_) : std::vector<WideFaceMasks>{}),
      walls_(cells_, cells_.cuts().walls, stencil_.size()),
      openings_(cells_, conditions, first_opening_ghost()),
      has_openings_(communicator.any(!cells_.cuts().openings.empty())),
      boundaries_(cells_, grid.boundary_names, conditions, boundary_faces()) {}

Layout BlockGeometry::layout() const {
  return {.dimension = cells_.dimension(),
          .cells = cells_.count(),
          .cells_and_ghosts = first_opening_ghost() + static_cast<Index>(cells_.cuts().openings.size()),
          .fluxes = openings_.flux_count()};
}

Regularity BlockGeometry::regularity() const {
  if (cells_.is_graded()) return Regularity::irregular;
  return cells_.has_solids() || cells_.grid().forest.finest_level() > 0 ? Regularity::cut_or_refined
                                                                        : Regularity::uniform;
}

std::vector<Offset> BlockGeometry::flux_positions() const {
  const LeafShape shape = topology().shape();
  std::vector<int> within_leaf;
  for (int cell = 0; cell < shape.cells(); ++cell) {
    for (int side = 0; side < shape.sides(); ++side) within_leaf.push_back(shape.face_at(shape.place_of(cell), side));
  }
  std::vector<Offset> positions;
  positions.reserve(Offset{cells_.count()} * shape.sides());
  for (Offset leaf = 0; leaf < topology().leaf_count(); ++leaf) {
    for (const int face : within_leaf) positions.push_back(leaf * shape.faces() + face);
  }
  return positions;
}

std::optional<std::vector<Offset>> BlockGeometry::opening_positions() const {
  if (!has_openings_) return std::nullopt;
  std::vector<Offset> positions(cells_.count(), no_index);
  for (std::size_t i = 0; const Opening& opening : openings_.openings())
    positions[opening.row] = openings_.flux_position(i++);
  return positions;
}

Vec3 BlockGeometry::face_centre(Index row, int side) const {
  const Box& box = cells_.grid().forest.box();
  Vec3 centre = cells_.centre_of(row);
  centre[axis_of(side)] = (is_upper(side) ? box.upper : box.lower)[axis_of(side)];
  return centre;
}

bool BlockGeometry::is_outflow(Index row, int side) const {
  return boundaries_.conditions()[cells_.grid().boundary_at(side, face_centre(row, side))].is_open();
}

FaceCoefficients BlockGeometry::viscous_weights(const std::function<Robin(const BoundaryCondition&)>& robin) const {
  const BlockGrid& grid = cells_.grid();
  const std::vector<bool> open = open_solids(grid, boundaries_.conditions());
  std::vector<bool> insulated(grid.wall_count());
  for (Index solid = 0; solid < std::ssize(insulated); ++solid) {
    insulated[solid] = !open[solid] && robin(boundaries_.conditions()[grid.boundary_of_solid(solid)]).is_neumann();
  }
  FaceCoefficients weights = std::ranges::count(insulated, true) > 0
                                 ? CutCells(topology(), grid, insulated, open).viscous
                                 : cells_.cuts().viscous;
  for_side_cells(topology(), towards(Kind::outside, topology()), [&](Index row, int side) {
    if (is_outflow(row, side)) weights.set(row, side, 0);
  });
  return weights;
}

FaceCoefficients BlockGeometry::poisson_coefficients() const {
  FaceCoefficients coefficients = cells_.cuts().apertures;
  if (!cells_.is_graded()) return coefficients;
  const HostShape shape = topology().shape();
  for_each_leaf(topology(), [&](Index leaf) {
    const Vec3 mean = topology().cell_size(topology().leaf(leaf).level);
    std::array<LeafSpacing<Real>, 3> spacings{};
    for (int axis = 0; axis < shape.dimension; ++axis) spacings[axis] = spacing_of<Real>(topology(), leaf, axis);
    Real* face = coefficients.of_leaf(leaf).data();
    for (int normal = 0; normal < shape.dimension; ++normal) {
      for_each_site(cube_of(leaf_width, shape.dimension) + step_along(normal), [&](const Coordinates& place) {
        for (int axis = 0; axis < shape.dimension; ++axis) {
          *face *= axis == normal ? mean[axis] * spacings[axis].inverse_distance[place[axis]]
                                  : spacings[axis].width[place[axis]] / mean[axis];
        }
        ++face;
      });
    }
  });
  return coefficients;
}

CoefficientView<Real> BlockGeometry::poisson_coefficients_on_device() {
  if (!cells_.is_graded()) return apertures();
  if (!graded_coefficients_) graded_coefficients_.emplace(device(), poisson_coefficients());
  return graded_coefficients_->view();
}

CoefficientView<float> BlockGeometry::weights_for(Variable variable) {
  if (variable != Variable::velocity && variable != Variable::scalar) return {};
  const auto robin = [&](const BoundaryCondition& solid) {
    return variable == Variable::scalar ? solid.scalar.robin : solid.tangential_velocity;
  };
  if (!viscous_weights_.contains(variable)) viscous_weights_.try_emplace(variable, device(), viscous_weights(robin));
  return viscous_weights_.at(variable).view();
}

void BlockGeometry::find_samples(BoundaryFace& face) const {
  const HostShape shape = topology().shape();
  const Vec3 size = cells_.size_of(face.cell);
  Real reach = 0;
  for (int axis = 0; axis < shape.dimension; ++axis) reach += std::abs(face.normal[axis]) * size[axis] / 2;
  // A cut cell's velocity is that halfway through its fluid.
  const auto distance_of = [&](Real centre) { return std::max(centre, (centre + reach) / 2); };
  const Real centre = dot(face.centre - cells_.centre_of(face.cell), face.normal);
  face.distance = distance_of(centre);
  face.outer = {face.cell, face.distance};
  face.width = *std::max_element(size.component, size.component + shape.dimension);
  const std::optional<LeafCut>& cut = cells_.grid().cuts[face.cell / shape.cells()];
  if (face.cuts_cell && cut) {
    const Vec3 point = cut->wall_point[face.cell % shape.cells()];
    face.to_centroid = point - dot(point, face.normal) * face.normal;
  }
  for (int side = 0; side < shape.sides(); ++side) {
    const int axis = axis_of(side);
    const bool leaves_leaf = shape.place_of(face.cell)[axis] == shape.end_at(side);
    if (leaves_leaf && topology().kind_beyond(face.cell / shape.cells(), side) == Kind::outside) continue;
    if (face.normal[axis] == 0) continue;
    const Real step = leaves_leaf || !cells_.is_graded()
                          ? size[axis]
                          : (size[axis] + cells_.size_of(stencil_.beside(face.cell, side))[axis]) / 2;
    const Real distance = distance_of(centre - outward(side) * face.normal[axis] * step);
    if (cells_.cuts().apertures.at(face.cell, side) == 0 || distance <= (1 + 1e-6) * face.outer.distance) continue;
    face.outer = {stencil_.beside(face.cell, side), distance};
    face.to_outer = step * as<Real>(direction_of(side));
  }
}

BoundaryFace BlockGeometry::face_on_side(Index row, int side) const {
  const Real aperture = cells_.cuts().apertures.at(row, side);
  const Real depth = cells_.size_of(row)[axis_of(side)];
  const Real area = aperture * cells_.volume_of(row) / depth;
  const Vec3 centre = face_centre(row, side);
  return {.boundary = cells_.grid().boundary_at(side, centre),
          .cell = row,
          .ghost = stencil_.behind(row, side),
          .flux = {topology().flux_position(row, side), outward(side)},
          .centre = centre,
          .normal = as<Real>(direction_of(side)),
          .area = area,
          .a = area / depth,
          .inverse_depth = aperture / depth};
}

std::vector<BoundaryFace> BlockGeometry::boundary_faces() const {
  using CellSide = std::pair<Index, int>;
  const auto push_open = [&](Index row, int side, std::vector<CellSide>& open) {
    if (cells_.cuts().apertures.at(row, side) != 0) open.emplace_back(row, side);
  };
  const auto on_sides = collect_on_sides<CellSide>(topology(), towards(Kind::outside, topology()), push_open);
  const auto first_wall = static_cast<Index>(on_sides.size());
  const auto first_opening = first_wall + static_cast<Index>(cells_.cuts().walls.size());

  const auto on_solid = [&](const auto& link, Index number, const FluxSlot& flux) {
    return BoundaryFace{.boundary = cells_.grid().boundary_of_solid(link.solid),
                        .cell = link.row,
                        .ghost = stencil_.size() + number - first_wall,
                        .flux = flux,
                        .centre = cells_.centre_of(link.row) + link.point,
                        .normal = link.normal,
                        .area = link.area,
                        .a = link.conductance / 2,
                        .inverse_depth = link.area / cells_.volume_of(link.row),
                        .cuts_cell = true};
  };
  return tabulate(first_opening + static_cast<Index>(openings_.openings().size()), [&](Index number) {
    const Index opening = number - first_opening;
    BoundaryFace face = number < first_wall ? face_on_side(on_sides[number].first, on_sides[number].second)
                        : opening < 0
                            ? on_solid(cells_.cuts().walls[number - first_wall], number, {})
                            : on_solid(openings_.openings()[opening], number, {openings_.flux_position(opening), 1});
    find_samples(face);
    return face;
  });
}

}  // namespace eddyline::blocks
