/// What the schemes' kernels share: the tiles of a leaf, and a pass over them.
#pragma once

#include "core/device/tile.hpp"
#include "discretization/grids/blocks/leaves/wide_view.hpp"
#include "discretization/physics/compressible/riemann.hpp"

namespace eddyline::compressible {

/// A whole leaf in 2D, and in 3D a quarter of 8 x 4 x 4 cells, whose scratch a GPU's shared memory holds.
template <int D>
struct TileShape {
  static constexpr int height = D == 2 ? leaf_width : leaf_width / 2;
  static constexpr int per_leaf = D == 2 ? 1 : 4;

  /// With a margin along each axis, and one more place along those of the bit mask `More`.
  template <int X, int Y, int Z, int More>
  using Around = Region<leaf_width + 2 * X + (More & 1), height + 2 * Y + (More >> 1 & 1),
                        D == 2 ? 1 : height + 2 * Z + (More >> 2 & 1), -X, -Y, D == 2 ? 0 : -Z>;
  template <int Margin>
  using Cells = Around<Margin, Margin, Margin, 0>;
  /// A face has the place of the cell above it. The margin is along the other axes.
  template <int Axis, int Margin>
  using Faces = Around<Axis == 0 ? 0 : Margin, Axis == 1 ? 0 : Margin, Axis == 2 ? 0 : Margin, 1 << Axis>;
  using Corners = Around<0, 0, 0, 7>;

  /// The tile's cells and those that share a face with them: first its lines along x, and then those beside it.
  struct Cross {
    using Lines = Around<1, 0, 0, 0>;
    static constexpr int lines_beside = D == 2 ? 2 : 4 * height;
    static constexpr int size = Lines::size + lines_beside * leaf_width;

    HOST_DEVICE static Coordinates beside(unsigned line, int x) {
      const int outside = (line & 1) != 0 ? height : -1;
      if constexpr (D == 2) return {x, outside, 0};
      const int inside = line / 2 % height;
      return line < 2 * height ? Coordinates{x, outside, inside} : Coordinates{x, inside, outside};
    }
    HOST_DEVICE static Coordinates place_of(unsigned number) {
      const unsigned more = number - Lines::size;
      return number < Lines::size ? Lines::place_of(number) : beside(more / leaf_width, more % leaf_width);
    }
  };

  /// How many cells a line along x lies outside the tile, summed over the other axes.
  HOST_DEVICE static int distance_of(const Coordinates& place) {
    const auto beyond = [](int i) { return i < 0 ? -i : i < height ? 0 : i + 1 - height; };
    return D == 2 ? beyond(place[1]) : beyond(place[1]) + beyond(place[2]);
  }
};

/// As `team.for_each`, for a `Cross` too. On a GPU, the first place goes to the thread `First`, so that regions which
/// are visited in one phase can keep different warps busy.
template <int First = 0, class Team, class Where, class Visit>
HOST_DEVICE void visit_sites(const Team& team, Where where, const Visit& visit) {
  using Number = typename Team::Number;
  if constexpr (Site<Number>::lanes == 1) {
    team.for_each(
        Region<First + Where::size, 1, 1, -First, 0, 0>{}, VISIT_SITE {
          if (First == 0 || at.place[0] >= 0) visit(Site<Number>{Where::place_of(at.place[0])});
        });
  } else if constexpr (requires { Where::lines_beside; }) {
    team.for_each(typename Where::Lines{}, visit);
    for (int line = 0; line < Where::lines_beside; ++line) {
      UNROLL for (int x = 0; x < leaf_width; x += Site<Number>::lanes) visit(Site<Number>{Where::beside(line, x)});
    }
  } else {
    team.for_each(where, visit);
  }
}

/// The lanes of two packs in a row, from the lane `shift` on.
HOST_INLINE Pack<Real, 4> spliced(const Pack<Real, 4>& lower, const Pack<Real, 4>& upper, int shift) {
  const auto& a = lower.lanes;
  const auto& b = upper.lanes;
  using Register = Pack<Real, 4>::Register;
  return Pack<Real, 4>::of(shift == 0   ? a
                           : shift == 1 ? Register{a[1], a[2], a[3], b[0]}
                           : shift == 2 ? Register{a[2], a[3], b[0], b[1]}
                                        : Register{a[3], b[0], b[1], b[2]});
}

template <int D>
struct Tile {
  blocks::WideLeaf<D> leaf;
  Coordinates origin;

  /// The first N components.
  template <int N, class Number>
  HOST_DEVICE Vec<Number, N> load(FieldView<const Real> field, const Site<Number>& at) const {
    const Coordinates place = origin + at.place;
    Vec<Number, N> values;
    if constexpr (Site<Number>::lanes > 1) {
      if (const int x = at.place[0]; x < 0 || x + at.lanes > leaf_width) {  // From the ends of two leaves' lines.
        const int shift = (x + leaf_width) % at.lanes;
        const Index lower = leaf.at({x - shift, place[1], place[2]});
        const Index upper = leaf.at({x - shift + at.lanes, place[1], place[2]});
        UNROLL for (int i = 0; i < N; ++i) {
          values[i] =
              spliced(at.load(field.component(i).data + lower), at.load(field.component(i).data + upper), shift);
        }
        return values;
      }
    }
    const Index position = leaf.at(place);
    UNROLL for (int i = 0; i < N; ++i) values[i] = at.load(field.component(i).data + position);
    return values;
  }

  /// These two are for the tile's own cells.
  template <class Number>
  HOST_DEVICE Index position_of(const Site<Number>& at) const {
    constexpr blocks::LeafShape shape{D};
    return leaf.number * shape.cells() + shape.cell_at(origin + at.place);
  }
  template <int N, class Number>
  HOST_DEVICE void store(const Site<Number>& at, const Vec<Number, N>& values, FieldView<Real> field) const {
    const Index position = position_of(at);
    UNROLL for (int i = 0; i < N; ++i) at.store(values[i], field.component(i).data + position);
  }
};

template <class Gas, int Margin = 0>
struct FaceFluxes {
  template <int Axis>
  using Where = typename TileShape<Gas::dimension>::template Faces<Axis, Margin>;
  Patch<Where<0>, Gas::count> x;
  Patch<Where<1>, Gas::count> y;
  Patch<std::conditional_t<Gas::dimension == 3, Where<2>, Region<1, 1, 1, 0, 0, 0>>, Gas::count> z;

  template <int Axis>
  HOST_DEVICE auto& across() {
    if constexpr (Axis == 0) {
      return x;
    } else if constexpr (Axis == 1) {
      return y;
    } else {
      return z;
    }
  }
  template <class Number>
  HOST_DEVICE Number operator()(int axis, const Site<Number>& at, int component) const {
    return axis == 0 ? x(at, component) : axis == 1 ? y(at, component) : z(at, component);
  }

  /// What a cell loses in a step. `courant` is dt / h.
  template <class Number>
  HOST_DEVICE Vec<Number, Gas::count> loss(const Site<Number>& at, const Vec3& courant) const {
    auto sum = courant[0] * (x[at.moved(0, 1)] - x[at]) + courant[1] * (y[at.moved(1, 1)] - y[at]);
    if constexpr (Gas::dimension == 3) sum += courant[2] * (z[at.moved(2, 1)] - z[at]);
    return sum;
  }
};

/// What a troubled cell has fallen back to. Its mark is that number, and negative if the last pass has raised it.
enum Fallback { no_fallback, limited_slopes, first_order };

/// One try at a stage. The first covers all tiles; the others redo those near a cell whose mark has just changed.
template <class Gas>
struct Pass {
  static constexpr int D = Gas::dimension;
  using Shape = TileShape<D>;
  template <int Margin>
  using Cells = typename Shape::template Cells<Margin>;

  blocks::WideView<D> leaves;
  Gas gas;
  RiemannSolver solver;
  Real steepness;  ///< See `half_slope`.
  Vec3 inverse_size;
  Vec3 gravity;
  Coordinates hydrostatic_components;  ///< Where the state has the `Hydrostatic` parts of each axis with gravity.
  Real dt;
  FieldView<const Real> state;
  FieldView<Real> next;
  FieldView<const Real> marks;  ///< Left out of the first pass.
  FieldView<Real> verdicts;     ///< They are zero, and become one in troubled cells.

  HOST_DEVICE bool is_first() const { return marks.data == nullptr; }

  HOST_DEVICE Tile<D> tile(Index row) const {
    const int part = static_cast<unsigned>(row) % Shape::per_leaf;
    return {leaves.leaf(static_cast<unsigned>(row) / Shape::per_leaf),
            {0, Shape::height * (part & 1), Shape::height * (part >> 1)}};
  }

  /// On the CPU, asks for a line of cells that this tile will write, and for one beyond the next tile's upper corner.
  /// Along the Morton curve, that is the one neighbour which nothing has read yet.
  template <class Team, class Number>
  HOST_DEVICE void prefetch(const Team& team, const Tile<D>& own, const Site<Number>& at) const {
    if constexpr (Site<Number>::lanes > 1) {
      if (at.place[0] != 0 || at.place[1] >= Shape::height || !is_first()) return;
      const Tile<D> coming = tile(team.next_row);
      const Index beyond = coming.leaf.at(coming.origin + at.place + leaf_width * Coordinates{1, 1, D - 2});
      UNROLL for (int i = 0; i < Gas::stored; ++i) {
        __builtin_prefetch(state.component(i).data + beyond);
        __builtin_prefetch(next.component(i).data + own.position_of(at), 1);
      }
      for (int i = Gas::stored; i < state.components; ++i) __builtin_prefetch(state.component(i).data + beyond);
    }
  }

  /// Returns whether there is anything to do.
  template <class Team, class Where>
  HOST_DEVICE bool load_fallbacks(const Team& team, const Tile<D>& tile, Patch<Where, 1>& fallbacks) const {
    if (is_first()) return true;
    bool has_changed = false;
    team.for_each(
        Where{}, VISIT_SITE {
          const auto mark = tile.template load<1>(marks, at)[0];
          has_changed |= any_positive(-mark);
          fallbacks.store(at, {fabs(mark)});
        });
    return team.any(has_changed);
  }

  /// The larger of a face's two cells'.
  template <class Where, class Number>
  HOST_DEVICE Number fallback_across(int axis, const Site<Number>& at, const Patch<Where, 1>& fallbacks) const {
    return is_first() ? Number(0) : fmax(fallbacks(at), fallbacks(at.moved(axis, -1)));
  }

  /// Returns whether the cell is troubled, as one or zero.
  template <class Number>
  HOST_DEVICE Number judge(const Tile<D>& tile, const Site<Number>& at, const Number& is_sound) const {
    const Vec<Number, 1> verdict{1.0 - is_sound};
    if (any_positive(verdict[0])) tile.store(at, verdict, verdicts);
    return verdict[0];
  }

  HOST_DEVICE bool has_gravity(int axis) const { return hydrostatic_components[axis] > 0; }
};

}  // namespace eddyline::compressible
