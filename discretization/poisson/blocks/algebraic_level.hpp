/// The level of BlockMG below two cells along a leaf, where smoothed aggregation takes over.
///
/// A leaf becomes one row, unless it holds parts that are only weakly joined: two bubbles, or the two sides of a thin
/// wall. As one row they would be welded together, and no coarser level could move one against the other.
#pragma once

#include <memory>
#include <optional>

#include "discretization/grids/blocks/leaves/face_coefficients.hpp"
#include "discretization/poisson/blocks/multigrid_kernels.hpp"
#include "discretization/poisson/blocks/variable_preconditioner.hpp"
#include "kernels/krylov/stored_operator.hpp"

namespace eddyline::blocks {

enum class Coefficients { fixed, moving };

class AlgebraicLevel {
 public:
  /// `finer` has two cells along a leaf. Collective.
  AlgebraicLevel(Device& device, const LeafTopology& finer, const FaceCoefficients& two_point, Precision precision,
                 Coefficients coefficients, const FixedCells& fixed = {});

  /// Takes moving coefficients, of the cells of `finer`. Collective.
  void update_coefficients(FieldView<const Real> sides) {
    A_->update(terms_->sum(sides));
    cycle_->update();
  }

  View<Real> b() { return b_.view(); }
  View<Real> x() { return x_.view(); }
  /// One cycle, from zero.
  void solve() { cycle_->apply(b(), x()); }

  View<const LeafPiece> pieces() const { return pieces_.view(); }
  View<const Index> piece_of_cell() const { return piece_of_cell_.view(); }
  Range inner_rows() const { return {0, inner_rows_}; }
  Range interface_rows() const { return {inner_rows_, static_cast<Index>(pieces_.size())}; }

 private:
  Array<LeafPiece> pieces_;
  Array<Index> piece_of_cell_;
  Index inner_rows_ = 0;
  Array<Real> b_;
  Array<Real> x_;
  std::optional<MatrixTerms> terms_;
  std::unique_ptr<StoredOperator> A_;  ///< Only if it moves.
  std::unique_ptr<Preconditioner> cycle_;
};

}  // namespace eddyline::blocks
