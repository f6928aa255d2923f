/// The faces of a forest's leaves, as faces.hpp describes them. A flux is along its axis, and per unit of the whole
/// face's area. A face that a solid cuts is weighted by its aperture.
#pragma once

#include "discretization/grids/blocks/cell_metrics.hpp"
#include "discretization/grids/faces.hpp"

namespace eddyline::blocks {

class BlockGeometry;

/// The links of cells to solids. Each has a ghost, as a face on a side of the box does.
struct WallView {
  View<const Index> blocks;  ///< For each leaf, its block of the arrays below or `no_index`. Left out if none has one.
  View<const Index> ghosts;  ///< For a cell without a link, the cell itself.
  View<const Real> rates;    ///< The acceleration is the viscosity times this times u_ghost - u.
  float bytes_per_cell = 0;

  HOST_DEVICE Index block_of(Index leaf) const { return blocks ? blocks[leaf] : no_index; }
  HOST_DEVICE Index ghost_at(Offset at) const { return ghosts[at]; }

  template <int W>
  HOST_DEVICE Columns<W> ghost_at(Rows<W> at) const {
    return {ghosts.data + at.first, false, 0};
  }
};

/// The faces of cells on the inflows and outflows of solids, in blocks as for walls. Their fluxes follow those of the
/// leaves. They are outward, and per unit of the area of a whole face across x.
struct OpeningView {
  WallView links;
  FieldView<const Real> areas;  ///< In that unit.
  View<const Real> gradient_coefficients;
  View<const Real> offsets;  ///< What the area is multiplied by to give the way to the centre's mirror image.
  Offset first_flux = 0;
  float bytes_per_cell = 0;
};

template <class T, int D>
struct BlockFaces {
  using Geometry = BlockGeometry;
  using Value = T;
  using Frozen = float;  ///< The precision of the terms that stay fixed through a step.
  static constexpr int dimension = D;
  static constexpr int lanes = 32 / sizeof(T);
  static constexpr int gpu_lanes = std::is_same_v<T, float> ? 4 : 1;
  static constexpr bool is_structured = true;

  LeavesView<D> leaves;
  CoefficientView<T> apertures;
  CoefficientView<float> viscous_weights;
  WallView walls;
  OpeningView openings;
  MetricsView<T, D> metrics;

  static constexpr bool is_irregular() { return false; }
  HOST_DEVICE bool is_graded() const { return static_cast<bool>(metrics.spacings); }
  bool is_usual() const { return !is_graded() && !openings.links.blocks; }
  /// Tells the compiler that they are.
  HOST_DEVICE void make_usual() {
    metrics.spacings = {};
    openings.links.blocks = {};
  }

  /// For a kernel that moves `bytes` of each cell besides.
  Cost cost(const FaceReads& reads, double bytes, double flops_per_face) const {
    if (reads.area || reads.gradient_coefficient || reads.gradient_weight) bytes += apertures.bytes_per_cell;
    if (reads.viscous_coefficient) bytes += viscous_weights.bytes_per_cell + walls.bytes_per_cell;
    bytes += openings.bytes_per_cell;
    if (is_graded()) bytes += 0.5 * D * sizeof(LeafSpacing<T>) / LeafShape{D}.cells();  // About half of it is read.
    return {.bytes = bytes + reads.arrays * faces_per_cell<D> * sizeof(T), .flops = 2 * D * flops_per_face};
  }

  template <class Row>
  struct Cell;

  template <class Row>
  struct Face {
    using Number = Lanes<T, Row>;
    const Cell<Row>& cell;
    int side;

    HOST_DEVICE auto neighbour() const { return cell.place.beside(side); }
    HOST_DEVICE Number of(View<const T> f) const { return f[cell.place.face(side)]; }
    HOST_DEVICE Number outward() const { return with_sign(cell.inverse_size(side)); }
    HOST_DEVICE AxisVector<Number> area() const { return {axis_of(side), cell.aperture(side)}; }
    HOST_DEVICE Number gradient_coefficient() const {
      return with_sign(cell.faces.apertures.times(inverse_distance(), cell.place, cell.aperture_block, side));
    }
    HOST_DEVICE AxisVector<Number> gradient_weight() const { return {axis_of(side), T(0.5) * gradient_coefficient()}; }
    HOST_DEVICE AxisVector<Number> offset() const { return {axis_of(side), with_sign(cell.metrics.distances[side])}; }
    HOST_DEVICE Number bias() const { return with_sign(cell.metrics.biases[side]); }
    /// On a graded grid, one between two cells of one level. Otherwise zero.
    HOST_DEVICE Number is_inner() const { return cell.metrics.is_inner[side]; }

    HOST_DEVICE Number viscous_coefficient() const {
      const Number whole = cell.inverse_size(side) * inverse_distance();
      return cell.faces.viscous_weights.times(whole, cell.place, cell.viscous_block, side);
    }

    HOST_DEVICE Number inverse_distance() const { return cell.metrics.inverse_distances[side]; }
    HOST_DEVICE Number with_sign(const Number& value) const { return is_upper(side) ? value : -value; }
  };

  /// In a cell of the leaf that has none, it has no area and leads to the cell itself.
  template <class Row>
  struct OpeningFace {
    using Number = Lanes<T, Row>;
    const Cell<Row>& cell;
    Index block;

    HOST_DEVICE const OpeningView& all() const { return cell.faces.openings; }
    HOST_DEVICE auto at() const { return cell.place.cell_in(block); }

    HOST_DEVICE auto neighbour() const { return all().links.ghost_at(at()); }
    HOST_DEVICE Number of(View<const T> f) const { return f.from(all().first_flux)[at()]; }
    HOST_DEVICE Number outward() const { return cell.inverse_size(0); }
    HOST_DEVICE static Number bias() { return 0; }
    HOST_DEVICE static Number is_inner() { return 0; }
    HOST_DEVICE Vec<Number, D> area() const { return as<T>(VectorView<const Real, D>(all().areas)[at()]); }
    HOST_DEVICE Number gradient_coefficient() const { return as<T>(all().gradient_coefficients[at()]); }
    HOST_DEVICE Vec<Number, D> gradient_weight() const { return (T(0.5) * outward()) * area(); }
    HOST_DEVICE Number viscous_coefficient() const { return as<T>(all().links.rates[at()]); }
    HOST_DEVICE Vec<Number, D> offset() const { return as<T>(all().offsets[at()]) * area(); }
  };

  /// The wall of a cut cell is the face that closes its apertures and its opening.
  template <class Row>
  struct WallLink {
    using Number = Lanes<T, Row>;
    const Cell<Row>& cell;
    Index block;

    HOST_DEVICE auto neighbour() const { return cell.faces.walls.ghost_at(cell.place.cell_in(block)); }
    HOST_DEVICE static Number of(View<const T> /*f*/) { return 0; }
    HOST_DEVICE static T outward() { return 0; }
    HOST_DEVICE static AxisVector<Number> area() { return {0, 0}; }
    HOST_DEVICE Number viscous_coefficient() const { return as<T>(cell.faces.walls.rates[cell.place.cell_in(block)]); }

    HOST_DEVICE Vec<Number, D> gradient_weight() const {
      Vec<Number, D> l;
      UNROLL for (int i = 0; i < D; ++i) l[i] =
          (T(0.5) * cell.inverse_size(2 * i)) * (cell.aperture(2 * i) - cell.aperture(2 * i + 1));
      cell.for_opening(VISIT_FACE { l -= face.gradient_weight(); });
      return l;
    }
  };

  /// It keeps the values until `flush`: a GPU cannot move a load past a store, and the faces of a pack overlap.
  template <class Row>
  struct Writer {
    const Cell<Row>& cell;
    View<T> f;  ///< May be left out.
    Vec<Lanes<T, Row>, 2 * D> values{};

    HOST_DEVICE void set(const Face<Row>& face, const Lanes<T, Row>& value) { values[face.side] = value; }
    HOST_DEVICE void set(const WallLink<Row>& /*link*/, const Lanes<T, Row>& /*value*/) {}
    HOST_DEVICE void set(const OpeningFace<Row>& face, const Lanes<T, Row>& value) {
      if (f) f.from(face.all().first_flux).store(face.at(), value);
    }

    HOST_DEVICE void flush() const {
      if (!f) return;
      UNROLL for (int side = 0; side < 2 * D; ++side) {
        if (cell.place.writes_face(side)) f.store(cell.place.face(side), values[side]);
      }
    }
  };

  template <class Row>
  struct Cell {
    using Number = Lanes<T, Row>;
    const BlockFaces& faces;
    LeafCell<D, leaf_width, Row> place;
    Index aperture_block = faces.apertures.block_of(place.leaf);
    Index viscous_block = faces.viscous_weights.block_of(place.leaf);
    Index wall_block = faces.walls.block_of(place.leaf);
    CellMetrics<Number, D> metrics = faces.metrics[place];

    template <class Visit>
    HOST_DEVICE void for_opening(const Visit& visit) const {
      if (faces.openings.links.blocks) [[unlikely]] {
        const Index block = faces.openings.links.blocks[place.leaf];
        if (block != no_index) visit(OpeningFace<Row>{*this, block});
      }
    }

    /// The opening is first, so that its branch does not part the loads of the others from those that follow.
    template <class Visit>
    HOST_DEVICE void for_each_face(const Visit& visit) const {
      for_opening(visit);
      UNROLL for (int side = 0; side < 2 * D; ++side) visit(Face<Row>{*this, side});
    }

    template <class Visit>
    HOST_DEVICE void for_each_link(const Visit& visit) const {
      for_each_face(visit);
      if (wall_block != no_index) visit(WallLink<Row>{*this, wall_block});
    }

    template <class Sum>
    HOST_DEVICE static Sum per_volume(const Sum& sum) {
      return sum;
    }

    HOST_DEVICE Number integral(const Number& sum) const { return volume() * sum; }
    HOST_DEVICE Number volume() const { return metrics.volume; }
    HOST_DEVICE Number width() const { return metrics.width; }
    /// That of the cell's level.
    HOST_DEVICE T mean_width() const { return faces.metrics.width * place.record.coarseness; }
    HOST_DEVICE Writer<Row> writer(View<T> f) const { return {*this, f}; }

    /// The apertures, as in Gc.
    HOST_DEVICE Vec<Number, D> force_shares() const {
      Vec<Number, D> shares;
      UNROLL for (int i = 0; i < D; ++i) shares[i] = T(0.5) * (aperture(2 * i) + aperture(2 * i + 1));
      return shares;
    }

    /// The largest second difference along a uniform flow that a field of unit gradient can have.
    HOST_DEVICE Number lopsidedness() const {
      Number most = 0;
      UNROLL for (int i = 0; i < 2 * D; i += 2) most =
          fmax(most, fabs(metrics.distances[i + 1] - metrics.distances[i]));
      return most;
    }

    HOST_DEVICE Number inverse_size(int side) const { return metrics.inverse_sizes[axis_of(side)]; }
    HOST_DEVICE Number aperture(int side) const { return faces.apertures.at(place, aperture_block, side); }
  };

  /// The place is built where it stays. g++ would copy it through the stack, which triples the time of a short kernel.
  template <class Row>
  HOST_DEVICE Cell<Row> cell(Row row) const {
    return {*this, leaves.cell(row)};
  }
};

}  // namespace eddyline::blocks
