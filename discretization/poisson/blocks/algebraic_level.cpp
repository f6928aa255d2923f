#include "discretization/poisson/blocks/algebraic_level.hpp"

#include <algorithm>
#include <numeric>

#include "discretization/poisson/blocks/block_system.hpp"

namespace eddyline::blocks {
namespace {

/// An inverse that is never renewed may be larger than the usual one, and often saves the launches of a level.
constexpr int rows_inverted_once = 300;

/// For each cell of a leaf, the first of its piece. From the strongest face down, two pieces join unless both have a
/// face that is far stronger than the one between them.
std::array<int, 8> find_pieces(const FaceCoefficients& coefficients, Index leaf) {
  constexpr Real weak_share = 0.1;
  struct Face {
    Real coefficient;
    int lower;
    int upper;
  };
  const LeafShape shape = coefficients.shape();
  std::array<int, 8> piece{};
  if (!coefficients.is_stored(leaf)) return piece;

  std::iota(piece.begin(), piece.end(), 0);
  std::array<Real, 8> strongest{};
  std::vector<Face> faces;
  for (int cell = 0; cell < shape.cells(); ++cell) {
    const std::array<Real, 6> around = coefficients.around(leaf * shape.cells() + cell);
    strongest[cell] = std::ranges::max(around);
    for (int axis = 0; axis < shape.dimension; ++axis) {
      if (shape.place_of(cell)[axis] == 0) faces.push_back({around[2 * axis + 1], cell, cell + shape.stride(axis)});
    }
  }
  std::ranges::stable_sort(faces, std::greater<>(), &Face::coefficient);
  for (const Face& face : faces) {
    const int first = std::min(piece[face.lower], piece[face.upper]);
    const int second = std::max(piece[face.lower], piece[face.upper]);
    // A cell without open faces joins nothing, so that it cannot be a bridge.
    if (face.coefficient <= weak_share * std::min(strongest[first], strongest[second])) continue;
    strongest[first] = std::max(strongest[first], strongest[second]);
    std::ranges::replace(piece, second, first);
  }
  for (int cell = 0; cell < shape.cells(); ++cell) {
    if (strongest[piece[cell]] == 0) piece[cell] = no_index;
  }
  return piece;
}

}  // namespace

AlgebraicLevel::AlgebraicLevel(Device& device, const LeafTopology& finer, const FaceCoefficients& two_point,
                               Precision precision, Coefficients coefficients, const FixedCells& fixed) {
  std::vector<LeafPiece> pieces;
  std::vector<Index> piece_of_cell(finer.rows().owned(), no_index);
  const int cells = finer.shape().cells();
  for (Index leaf = 0; leaf < finer.leaf_count(); ++leaf) {
    const std::array<int, 8> first = find_pieces(two_point, leaf);
    for (int cell = 0; cell < cells; ++cell) {
      if (first[cell] == no_index) continue;
      if (first[cell] == cell) pieces.push_back({leaf, 0});
      const Index piece =
          first[cell] == cell ? static_cast<Index>(pieces.size()) - 1 : piece_of_cell[leaf * cells + first[cell]];
      piece_of_cell[leaf * cells + cell] = piece;
      pieces[piece].cells |= 1U << cell;
    }
    if (leaf < finer.part().inner_leaves) inner_rows_ = static_cast<Index>(pieces.size());
  }

  const Distribution rows(finer.rows().communicator(), static_cast<Index>(pieces.size()));
  const bool moves = coefficients == Coefficients::moving;
  const Aggregates aggregates{rows.owned(), [&](Index row) { return piece_of_cell[row]; }};
  Ragged<MatrixTerm> terms;
  CsrMatrix matrix = assemble(finer, two_point, aggregates, moves ? &terms : nullptr, fixed);
  for (Real& value : matrix.value) value /= 2;  // The centres are twice as far apart.
  for (MatrixTerm& term : terms.values) term.factor /= 2;
  SolverSettings settings{.precision = precision, .takes_new_values = moves};
  if (!moves) settings.aggregation.coarsest_rows = rows_inverted_once;
  A_ = std::make_unique<StoredOperator>(device, rows.communicator(), matrix, settings);
  cycle_ = make_preconditioner(device, *A_, settings);
  if (moves) {
    terms_.emplace(device, terms);
  } else {
    A_.reset();
  }
  pieces_ = {device, pieces};
  piece_of_cell_ = {device, piece_of_cell};
  b_ = {device, rows.owned()};
  x_ = {device, rows.owned()};
}

}  // namespace eddyline::blocks
