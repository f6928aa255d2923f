/// A Poisson equation on a forest.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "discretization/grids/blocks/leaves/face_coefficients.hpp"
#include "discretization/poisson/blocks/update_kernels.hpp"
#include "kernels/krylov/linear_system.hpp"
#include "kernels/krylov/null_space.hpp"

namespace eddyline::blocks {

/// By row, the area over the distance of a face within the cell on which x is zero. The leaf has coefficients stored.
using FixedCells = std::map<Index, Real>;

/// (A x)_P = sum c (area / distance) (x_P - x_N) + k x_P. Between two levels, all fine faces of a coarse one take the
/// gradient from the coarse cell to the mean of the fine ones. That is symmetric, and exact for a linear x (Losasso,
/// Fedkiw and Osher, Comput. Fluids 35, 2006).
struct BlockSystem {
  /// c. The two leaves of a face agree on it, and a coarse face has the mean of its fine ones. It is zero towards a
  /// leaf that a solid has taken.
  FaceCoefficients coefficients;
  /// Whether x is zero on a face on a side of the box. Elsewhere there it has no normal gradient.
  std::function<bool(Index row, int side)> is_fixed;
  /// As in `LinearSystem`. Only a singular system asks for the volumes.
  std::function<std::vector<Real>()> volumes;
  std::vector<float> norm_weights;
  FixedCells fixed_cells;  ///< k. A system whose coefficients change has none.
};

/// With a value for each cell of the `blocks` that the leaves have; or empty.
std::vector<Real> in_blocks(const std::vector<Index>& blocks, LeafShape shape, const FixedCells& fixed);

/// On leaves of half the width, where all distances are twice as long.
FixedCells coarsened(const FixedCells& fixed, LeafShape fine);

/// The operator that preconditioners work on, in which every fine face links its own two cells. It has no positive
/// entries beside the diagonal, and bounds A from above within a factor of 4/3 on cubes. Its coefficients allow for the
/// distance between levels and for the box's sides, behind which x is then zero.
FaceCoefficients two_point_coefficients(const LeafTopology& topology, const BlockSystem& system);

/// What that multiplies each of the system's coefficients by.
FaceCoefficients two_point_factors(const LeafTopology& topology, const BlockSystem& system);

/// Groups of cells, none of which spans two leaves. They are numbered leaf after leaf.
struct Aggregates {
  Index count = 0;
  std::function<Index(Index row)> of_row;  ///< `no_index` for a cell that is joined to nothing. Threads call it.
};

/// P^T A P for the two-point operator, where P gives each cell the value of its aggregate. If `terms` is given, it
/// receives those of each entry, with the cells of `topology.map()`. Collective.
CsrMatrix assemble(const LeafTopology& topology, const FaceCoefficients& two_point, const Aggregates& aggregates,
                   Ragged<MatrixTerm>* terms = nullptr, const FixedCells& fixed = {});

/// With a row for each cell, for algebraic preconditioners. Collective.
LinearSystem algebraic_system(const LeafTopology& topology, const FaceCoefficients& two_point,
                              Ragged<MatrixTerm>* terms = nullptr, const FixedCells& fixed = {});

/// Its diagonal alone, which is all that Jacobi needs.
LinearSystem diagonal_system(const LeafTopology& topology, const FaceCoefficients& two_point,
                             const FixedCells& fixed = {});

/// The parts of the fluid that reach no fixed face. A cell without an open face is in none. Collective.
SingularRegions find_singular_regions(const LeafTopology& topology, const BlockSystem& system,
                                      const FaceCoefficients& two_point);

}  // namespace eddyline::blocks
