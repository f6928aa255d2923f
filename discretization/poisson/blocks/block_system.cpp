#include "discretization/poisson/blocks/block_system.hpp"

#include <algorithm>

#include <atomic>
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline::blocks {
namespace {

/// Some rows of a matrix, with global columns. It collects the entries of one leaf's rows at a time.
class Assembler {
 public:
  struct Entry {
    GlobalIndex column;
    Real value;
  };

  /// `row` counts from the leaf's first.
  void add(Index row, GlobalIndex column, Real coefficient, const MatrixTerm& term, bool lists_terms) {
    if (row >= std::ssize(open_rows_)) open_rows_.resize(row + 1);
    std::vector<Entry>& open = open_rows_[row].entries;
    const auto number = static_cast<Index>(std::ranges::find(open, column, &Entry::column) - open.begin());
    if (number == std::ssize(open)) open.push_back({column, 0});
    open[number].value += term.factor * coefficient;
    if (lists_terms && coefficient != 0) open_rows_[row].terms.emplace_back(number, term);
    open_count_ = std::max(open_count_, row + 1);
  }

  void close_rows(bool lists_terms) {
    for (OpenRow& row : std::span(open_rows_).first(std::exchange(open_count_, 0))) {
      for (Index number = 0; lists_terms && number < std::ssize(row.entries); ++number) {
        for (const auto& [entry, term] : row.terms) {
          if (entry == number) terms.values.push_back(term);
        }
        terms.close_list();
      }
      entries.append(row.entries);
      row.entries.clear();
      row.terms.clear();
    }
  }

  Ragged<Entry> entries;
  Ragged<MatrixTerm> terms;  ///< Of each entry.

 private:
  struct OpenRow {
    std::vector<Entry> entries;
    std::vector<std::pair<Index, MatrixTerm>> terms;  ///< With the number of their entry.
  };

  std::vector<OpenRow> open_rows_;
  Index open_count_ = 0;
};

CsrMatrix joined(const Distribution& rows, const std::vector<Assembler>& parts, Ragged<MatrixTerm>* terms) {
  LocalNumbers columns(rows);
  CsrMatrix matrix;
  for (const Assembler& part : parts) {
    for (Index row = 0; row < part.entries.size(); ++row) {
      for (const Assembler::Entry& entry : part.entries[row]) matrix.add(columns.of(entry.column), entry.value);
      matrix.close_row();
    }
    for (Index entry = 0; entry < part.terms.size(); ++entry)
      terms->start.push_back(terms->start.back() + part.terms.length(entry));
  }
  matrix.column_ids = columns.ids();
  if (terms == nullptr) return matrix;
  terms->values.reserve(terms->start.back());
  for (const Assembler& part : parts)
    terms->values.insert(terms->values.end(), part.terms.values.begin(), part.terms.values.end());
  return matrix;
}

/// A face's area over the distance of its cells, along each axis.
Vec3 conductance_of(const LeafTopology& topology, Index leaf) {
  const int level = topology.leaf(leaf).level;
  Vec3 conductance = topology.cell_size(level);
  for (Real& size : conductance.component) size = topology.cell_volume(level) / square(size);
  return conductance;
}

/// The parts of a leaf that open faces join.
struct LeafPieces {
  Index count = 1;
  std::vector<std::int16_t> of_cell;  ///< `no_index` for a cell without an open face. Empty if all are in one piece.
};

LeafPieces connected_pieces(const FaceCoefficients& coefficients, const FaceCoefficients& two_point, Index leaf) {
  const HostShape shape = coefficients.shape();
  const std::span<const Real> faces = coefficients.faces_of(leaf);
  if (std::ranges::find(faces, 0) == faces.end()) return {};
  LeafPieces pieces{0, std::vector<std::int16_t>(shape.cells(), no_index)};
  std::vector<int> front;
  for (int seed = 0; seed < shape.cells(); ++seed) {
    if (pieces.of_cell[seed] != no_index || std::ranges::max(two_point.around(leaf * shape.cells() + seed)) == 0)
      continue;
    const auto piece = pieces.of_cell[seed] = static_cast<std::int16_t>(pieces.count++);
    for (front = {seed}; !front.empty();) {
      const int cell = front.back();
      front.pop_back();
      const Coordinates place = shape.place_of(cell);
      for (int side = 0; side < shape.sides(); ++side) {
        const int axis = axis_of(side);
        if (place[axis] == shape.end_at(side) || faces[shape.face_at(place, side)] == 0) continue;
        const int other = is_upper(side) ? cell + shape.stride(axis) : cell - shape.stride(axis);
        if (std::exchange(pieces.of_cell[other], piece) == no_index) front.push_back(other);
      }
    }
  }
  return pieces;
}

}  // namespace

std::vector<Real> in_blocks(const std::vector<Index>& blocks, LeafShape shape, const FixedCells& fixed) {
  const int cells = shape.cells();
  if (fixed.empty()) return {};
  std::vector<Real> values((Offset{std::ranges::max(blocks)} + 1) * cells);
  for (const auto& [row, k] : fixed) values[Offset{blocks[row / cells]} * cells + row % cells] = k;
  return values;
}

FixedCells coarsened(const FixedCells& fixed, LeafShape fine) {
  const LeafShape shape = fine.coarsened();
  FixedCells coarse;
  for (const auto& [row, k] : fixed) {
    const Coordinates place = fine.place_of(row);
    coarse[row / fine.cells() * shape.cells() + shape.cell_at({place[0] / 2, place[1] / 2, place[2] / 2})] += k / 2;
  }
  return coarse;
}

FaceCoefficients two_point_coefficients(const LeafTopology& topology, const BlockSystem& system) {
  FaceCoefficients coefficients = system.coefficients;
  scale_between_levels(topology, coefficients);
  for_side_cells(topology, towards(Kind::outside, topology), [&](Index row, int side) {
    coefficients.set(row, side, system.is_fixed(row, side) ? 2 * coefficients.at(row, side) : 0);
  });
  return coefficients;
}

FaceCoefficients two_point_factors(const LeafTopology& topology, const BlockSystem& system) {
  return two_point_coefficients(topology, {FaceCoefficients(topology), system.is_fixed});
}

CsrMatrix assemble(const LeafTopology& topology, const FaceCoefficients& two_point, const Aggregates& aggregates,
                   Ragged<MatrixTerm>* terms, const FixedCells& fixed) {
  const HostShape shape = topology.shape();
  const Distribution rows(topology.rows().communicator(), aggregates.count);
  const auto aggregate_of = topology.with_ghosts([&](Index row) { return rows.first() + aggregates.of_row(row); });
  const auto coefficients_of = topology.with_ghosts([&](Index row) { return two_point.around(row); });

  const auto add_side = [&](Index row, int side, Real conductance, GlobalIndex own, const auto& add) {
    const Adjacent others = topology.adjacent(row, side);
    const MatrixTerm whole{conductance, row, side};
    if (others.count == 0) add(own, two_point.at(row, side), whole);
    for (const GlobalIndex id : others.cells()) {
      const GlobalIndex other = aggregate_of(id);
      const bool is_finer = others.kind == Kind::finer;
      const Real c = is_finer ? coefficients_of(id)[opposite(side)] : two_point.at(row, side);
      if (c == 0 || other == own) continue;
      const MatrixTerm term =
          is_finer ? MatrixTerm{whole.factor * 2 / others.count, topology.map().local(id), opposite(side)} : whole;
      add(own, c, term);
      add(other, c, {-term.factor, term.cell, term.side});
    }
  };
  const auto add_leaf = [&](Index leaf, Assembler& assembler) {
    const Vec3 conductance = conductance_of(topology, leaf);
    std::array<Index, LeafShape{}.cells()> of_cell;
    Index first = aggregates.count;
    for (int cell = 0; cell < shape.cells(); ++cell) {
      of_cell[cell] = aggregates.of_row(leaf * shape.cells() + cell);
      if (of_cell[cell] != no_index) first = std::min(first, of_cell[cell]);
    }
    for (int cell = 0; cell < shape.cells(); ++cell) {
      if (of_cell[cell] == no_index) continue;
      const Index row = leaf * shape.cells() + cell;
      const GlobalIndex own = rows.first() + of_cell[cell];
      const auto add = [&](GlobalIndex column, Real coefficient, const MatrixTerm& term) {
        assembler.add(of_cell[cell] - first, column, coefficient, term, terms != nullptr);
      };
      if (cell == 0 || of_cell[cell] != of_cell[cell - 1] || !fixed.empty())
        add(own, fixed.contains(row) ? fixed.at(row) : 0, {1});
      const Coordinates place = shape.place_of(cell);
      for (int side = 0; side < shape.sides(); ++side) {
        const int axis = axis_of(side);
        const int next = is_upper(side) ? cell + shape.stride(axis) : cell - shape.stride(axis);
        if (place[axis] == shape.end_at(side) || of_cell[next] != of_cell[cell])
          add_side(row, side, conductance[axis], own, add);
      }
    }
    assembler.close_rows(terms != nullptr);
  };
  return joined(rows, in_parts<Assembler>(topology.leaf_count(), add_leaf, leaf_grain), terms);
}

LinearSystem algebraic_system(const LeafTopology& topology, const FaceCoefficients& two_point,
                              Ragged<MatrixTerm>* terms, const FixedCells& fixed) {
  const Aggregates cells{topology.rows().owned(), [](Index row) { return row; }};
  LinearSystem system{.matrix = assemble(topology, two_point, cells, terms, fixed),
                      .dimension = topology.shape().dimension};
  for (Index row = 0; row < cells.count; ++row) {
    const Vec3 centre = topology.forest().cell_centre(topology.cell_of_row(row));
    system.coordinates.insert(system.coordinates.end(), centre.component, centre.component + system.dimension);
  }
  return system;
}

LinearSystem diagonal_system(const LeafTopology& topology, const FaceCoefficients& two_point, const FixedCells& fixed) {
  CsrMatrix matrix{.column_ids = own_ids(topology.rows())};
  for (Index row = 0; row < topology.rows().owned(); ++row) {
    const Vec3 conductance = conductance_of(topology, row / topology.shape().cells());
    Real diagonal = fixed.contains(row) ? fixed.at(row) : 0;
    for (int side = 0; side < topology.shape().sides(); ++side)
      diagonal += conductance[axis_of(side)] * two_point.at(row, side);
    matrix.add(row, diagonal);
    matrix.close_row();
  }
  return {std::move(matrix)};
}

/// The connected pieces of the leaves make a small matrix with the same regions.
SingularRegions find_singular_regions(const LeafTopology& topology, const BlockSystem& system,
                                      const FaceCoefficients& two_point) {
  const Communicator& communicator = topology.rows().communicator();
  const auto pieces = tabulate(
      topology.leaf_count(), [&](Index leaf) { return connected_pieces(system.coefficients, two_point, leaf); },
      leaf_grain);
  if (!communicator.any(
          std::ranges::any_of(pieces, [](const LeafPieces& of_leaf) { return !of_leaf.of_cell.empty(); }))) {
    std::atomic<bool> is_fixed = !system.fixed_cells.empty();
    for_side_cells(topology, towards(Kind::outside, topology), [&](Index row, int side) {
      if (!is_fixed && two_point.at(row, side) > 0) is_fixed = true;
    });
    return {.count = communicator.any(is_fixed) ? 0 : 1};
  }

  std::vector<Index> first{0};
  for (const LeafPieces& of_leaf : pieces) first.push_back(first.back() + of_leaf.count);
  const auto piece_of = [&, shape = topology.shape()](Index row) {
    const Index leaf = shape.leaf_of(row);
    const Index piece = pieces[leaf].of_cell.empty() ? 0 : pieces[leaf].of_cell[row & (shape.cells() - 1)];
    return piece == no_index ? no_index : first[leaf] + piece;
  };
  const CsrMatrix matrix = assemble(topology, two_point, {first.back(), piece_of}, nullptr, system.fixed_cells);
  const SingularRegions of_pieces = find_singular_regions(Distribution(communicator, first.back()), matrix);
  if (of_pieces.count == 0) return {};
  const auto region_of = [&](Index row) { return piece_of(row) == no_index ? -1 : of_pieces.of_row[piece_of(row)]; };
  return {.count = of_pieces.count, .of_row = on_rows<Index>(topology, region_of)};
}

}  // namespace eddyline::blocks
