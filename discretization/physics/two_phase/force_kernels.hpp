/// Gravity and surface tension as one force on the interface, phi grad a, with
///
///     phi = sigma kappa - (rho_liquid - rho_gas) g . x
///
/// The pressure then lacks rho g . x (Popinet, Annu. Rev. Fluid Mech. 50, 2018). Where phi is constant, the force is
/// the discrete gradient of phi a on any grid, and the projection takes all of it.
#pragma once

#include "discretization/grids/blocks/block_faces.hpp"
#include "discretization/grids/blocks/plic_cut.hpp"
#include "discretization/operators/cell_gradient.hpp"
#include "discretization/physics/two_phase/interface_shape.hpp"
#include "discretization/physics/two_phase/mixture.hpp"

namespace eddyline::blocks {

/// Where a leaf lies.
struct LeafSite {
  Vec3 corner;
  unsigned walls;   ///< A bit for each side that lies in a side of the box which is not periodic.
  unsigned joined;  ///< And for each beyond which lies a leaf of the same level.
};

template <int D>
struct Placing {
  LeavesView<D> leaves;
  View<const LeafSite> sites;

  template <class Cell>
  HOST_DEVICE Vec<Real, D> size_of(const Cell& cell) const {
    Vec<Real, D> size;
    UNROLL for (int axis = 0; axis < D; ++axis) size[axis] = sizes[axis] * cell.record.coarseness;
    return size;
  }
  /// Of the first lane.
  template <class Cell>
  HOST_DEVICE Vec<Real, D> centre_of(const Cell& cell) const {
    Vec<Real, D> x = size_of(cell);
    UNROLL for (int axis = 0; axis < D; ++axis) x[axis] =
        sites.data[cell.leaf].corner[axis] + (cell.place[axis] + 0.5) * x[axis];
    return x;
  }

  Vec<Real, D> sizes;  ///< Of a cell on level 0.
};

/// g . x, from the top of the box.
template <int D>
struct Gravity {
  Vec<Real, D> g;
  Real at_top;
  int axis;    ///< Along which it is largest.
  int upward;  ///< The direction along that axis; zero without gravity.

  HOST_DEVICE Real head_at(const Vec<Real, D>& x) const { return dot(g, x) - at_top; }
};

/// For each cell: its density, and w phi and w, with a weight w that is positive beside every change of the fraction.
/// It sums the interface's area.
template <int D>
struct InterfacePotential {
  static constexpr std::string_view name = "interface_potential";
  static constexpr Family family = Family::spmv;
  using Result = Totals<1>;
  Placing<D> placing;
  WideView<D> wide;
  CoefficientView<Real> apertures;
  View<const Real> shares;    ///< Of `CutLiquid`.
  View<const float> wetting;  ///< The sum of cos(contact angle) area / V over a cell's walls. May be left out.
  Mixture mixture;
  Gravity<D> gravity;
  View<const Real> fraction;
  VectorView<Real, 3> result;
  VectorView<Real, 1 + D> tension;  ///< For `NetTension`. May be left out.

  static Cost cost_per_row() { return {.bytes = 4 * sizeof(Real), .flops = 2 * D + 2}; }

  HOST_DEVICE void operator()(Index turn, Result& totals) const {
    constexpr LeafShape shape{D};
    const WideLeaf<D> leaf = wide.leaf(static_cast<unsigned>(turn) / shape.cells());
    const Coordinates place = shape.place_of(turn);
    const Index row = leaf.number * shape.cells() + shape.cell_at(place);
    const Real own = fraction[row];
    unsigned sharp_sides = 0;
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      if (fraction[leaf.at(place + direction_of(side))] == 1 - own) sharp_sides |= 1U << side;
    }
    Vec<Real, 3> values{mixture.density(own), 0, 0};
    if (is_mixed(own) || sharp_sides != 0) totals.add(0, examine(leaf, row, own, sharp_sides, values[1], values[2]));
    result.store(row, values);
  }

  /// Returns the area.
  HOST_DEVICE Real examine(const WideLeaf<D>& leaf, Index row, Real own, unsigned sharp_sides, Real& weighted,
                           Real& weight) const {
    const auto cell = placing.leaves.cell(row);
    const InterfaceCell<D> here{leaf, cell.place, fraction, placing.size_of(cell)};
    const Neighbourhood<D> around(leaf, cell.place, fraction);
    const Vec<Real, D> normal = around.normal();
    const auto open = apertures.around(cell);
    Real share = 0;
    UNROLL for (int side = 0; side < 2 * D; ++side) share += open[side];
    share /= 2 * D;
    const bool is_at_solid = share < 1 || around.touches_solid();

    InterfacePoint<D> point = is_at_solid ? InterfacePoint<D>{} : from_any_heights(here, normal, walls_of(cell));
    weight = (own * (1 - own) + 1e-8) * (shares ? shares[row] : 1) * (point.is_found || is_at_solid ? 1 : 0.05);
    if (!point.is_found) {
      const int axis = steepest(normal, 0);
      point.place = here.shift(axis, sign_along(normal, axis) * (own - 0.5));
      point.curvature = here.from_normals(around, normal, open);
      UNROLL for (int i = 0; i < D; ++i) point.normal[i] = normal[i] / here.size[i];
    }
    Real head = gravity.head_at(placing.centre_of(cell) + point.place);
    if ((!point.is_found || is_beside_cut(cell)) && lies_on_liquid(here, point.normal))
      head = head_of_level(cell, open, own);
    const Real capillary = mixture.surface_tension * (point.curvature - (wetting ? wetting[row] : 0)) / share;
    weighted = weight * (capillary - (1 - mixture.gas_density) * head);
    if (tension) {
      const Real scale = is_at_solid ? 0 : 1 / sqrt(dot(point.normal, point.normal));
      tension.component(0).store(row, capillary);
      UNROLL for (int i = 0; i < D; ++i) tension.component(1 + i).store(row, scale * point.normal[i]);
    }
    return share * placing.leaves.volume_of(cell) * area_per_volume(normal, own, sharp_sides, here.size);
  }

  /// A height that runs through a cut cell is not a length.
  template <class Cell>
  HOST_DEVICE bool is_beside_cut(const Cell& cell) const {
    bool is_found = false;
    UNROLL for (int side = 0; side < 2 * D; ++side) is_found |= shares && shares[cell.beside(side)] < 1;
    return is_found;
  }

  /// Whether the interface could be a level surface, as far as a rough normal tells.
  HOST_DEVICE bool lies_on_liquid(const InterfaceCell<D>& here, const Vec<Real, D>& normal) const {
    return gravity.upward != 0 &&
           (here.holds_whole_height(gravity.axis, gravity.upward) ||
            dot(normal, gravity.g) < -0.25 * sqrt(dot(normal, normal) * dot(gravity.g, gravity.g)));
  }

  /// g . x on the level surface under which the cell would hold its liquid.
  template <class Cell>
  HOST_DEVICE Real head_of_level(const Cell& cell, const Vec<Real, 2 * D>& open, Real own) const {
    Vec<Real, D> up = placing.size_of(cell);
    UNROLL for (int axis = 0; axis < D; ++axis) up[axis] *= -gravity.g[axis];
    const Real fluid = shares ? shares[cell.row] : 1;
    return gravity.head_at(placing.centre_of(cell)) -
           (fluid < 1 ? CutPlicPlane<D>(up, open, fluid).offset_for(own) : PlicPlane<D>(up).offset_for(own));
  }

  /// A bit for each axis across which the cell touches a side of the box.
  template <class Cell>
  HOST_DEVICE unsigned walls_of(const Cell& cell) const {
    unsigned axes = 0;
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      if (cell.touches(side) && (placing.sites.data[cell.leaf].walls >> side & 1) != 0) axes |= 1U << axis_of(side);
    }
    return axes;
  }

  /// Tries the axes from the steepest on, but for those that are `excluded`.
  HOST_DEVICE static InterfacePoint<D> from_any_heights(const InterfaceCell<D>& here, const Vec<Real, D>& normal,
                                                        unsigned excluded) {
    for (int axis = steepest(normal, excluded); axis >= 0; axis = steepest(normal, excluded |= 1U << axis)) {
      const InterfacePoint<D> point = here.from_heights(axis, sign_along(normal, axis));
      if (point.is_found) return point;
    }
    return {};
  }

  HOST_DEVICE static int steepest(const Vec<Real, D>& normal, unsigned excluded) {
    int found = -1;
    Real largest = 0;
    UNROLL for (int axis = 0; axis < D; ++axis) {
      if ((excluded >> axis & 1) != 0 || fabs(normal[axis]) <= largest) continue;
      found = axis;
      largest = fabs(normal[axis]);
    }
    return found;
  }

  HOST_DEVICE static int sign_along(const Vec<Real, D>& normal, int axis) {
    return (axis == 0 ? normal[0] : axis == 1 ? normal[1] : normal[D - 1]) > 0 ? 1 : -1;
  }

  /// A face between a full and an empty cell counts half for each.
  HOST_DEVICE static Real area_per_volume(Vec<Real, D> normal, Real own, unsigned sharp_sides,
                                          const Vec<Real, D>& size) {
    if (!is_mixed(own)) {
      Real sum = 0;
      UNROLL for (int side = 0; side < 2 * D; ++side) sum += 0.5 * (sharp_sides >> side & 1) / size[axis_of(side)];
      return sum;
    }
    const PlicPlane<D> cut(normal);
    UNROLL for (int axis = 0; axis < D; ++axis) normal[axis] /= size[axis];
    return cut.growth_at(cut.offset_for(own)) * sqrt(dot(normal, normal));
  }
};

/// For each face: its aperture over its density, and phi.
template <int D>
struct FaceMixture {
  static constexpr std::string_view name = "face_mixture";
  static constexpr Family family = Family::spmv;
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  VectorView<const Real, 3> cells;  ///< Of `InterfacePotential`.
  View<Real> coefficient;
  View<Real> potential;

  Cost cost_per_row() const {
    return {.bytes = (3 + 2 * faces_per_cell<D>)*sizeof(Real) + apertures.bytes_per_cell, .flops = 7 * D};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto cell = leaves.cell(row);
    const auto own = cells[row];
    Vec<Vec<Lanes<Real, Row>, 3>, 2 * D> others;
    UNROLL for (int side = 0; side < 2 * D; ++side) others[side] =
        cell.writes_face(side) ? cells[cell.beside(side)] : own;
    const auto open = apertures.around(cell);
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      if (!cell.writes_face(side)) continue;
      const auto sum = own + others[side];
      coefficient.store(cell.face(side), 2.0 * open[side] / sum[0]);
      potential.store(cell.face(side), sum[1] / (sum[2] + 1e-100));
    }
  }
};

/// phi (a_N - a_P), the difference in pressure that would balance the force. With the faces' acceleration, which is G
/// of that, f = kept f + dt acceleration.
struct InterfaceJump {
  static constexpr std::string_view name = "interface_force";

  View<const Real> potential;
  View<const Real> fraction;
  Real kept;
  Real dt;
  View<Real> f;

  static FaceReads reads() { return {.arrays = 3}; }
  static int numbers() { return 1; }

  template <class Row>
  HOST_DEVICE auto at(Row row) const {
    return fraction[row];
  }

  template <class Number, class Face, class Writer>
  HOST_DEVICE Number across(const Number& own, const Face& face, Writer& faces) const {
    const Number jump = face.of(potential) * (fraction[face.neighbour()] - own);
    faces.set(face, kept * face.of(f) + dt * face.gradient_coefficient() * jump);
    return jump;
  }

  HOST_DEVICE View<Real> on_faces() const { return f; }
};

/// A face of an outflow that lies under the level of the liquid beyond it.
struct SubmergedFace {
  Offset position;
  Index cell;
  int axis;
  Real gradient;  ///< Along the axis: the face's hydrostatic pressure over the distance of the cell's centre.
};

/// Adds what that pressure does to the face and to its cell, as `InterfaceForce` does.
struct PressSubmergedFaces {
  static constexpr std::string_view name = "ambient_pressure";
  static constexpr Family family = Family::axpy;
  View<const SubmergedFace> faces;
  View<const Real> coefficients;  ///< Of `FaceMixture`.
  Real dt;
  View<Real> f;
  FieldView<Real> grad_p;

  static Cost cost_per_row() { return {.bytes = sizeof(SubmergedFace) + 5 * sizeof(Real), .flops = 5}; }

  HOST_DEVICE void operator()(Index row) const {
    const SubmergedFace face = faces[row];
    const Real gradient = coefficients[face.position] * face.gradient;
    const View<Real> in_cells = grad_p.component(face.axis);
    f.store(face.position, f[face.position] - dt * gradient);
    in_cells.store(face.cell, in_cells[face.cell] + 0.5 * gradient);
  }
};

template <int D>
struct SubtractGradient {
  VectorView<Real, D> grad_p;

  static int numbers() { return 2 * D; }

  template <class Row, class Cell>
  HOST_DEVICE void use(Row row, const Cell& /*cell*/, const Vec<Lanes<Real, Row>, D>& value) const {
    grad_p.store(row, grad_p[row] - value);
  }
};

template <int D>
using InterfaceForce = CellGradient<BlockFaces<Real, D>, InterfaceJump, SubtractGradient<D>>;

}  // namespace eddyline::blocks
