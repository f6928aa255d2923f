#pragma once

#include <optional>
#include <vector>

#include "kernels/amg/galerkin_kernels.hpp"
#include "kernels/amg/scaled_hierarchy.hpp"
#include "kernels/halo/halo.hpp"

namespace eddyline {

/// The patterns of P^T A P, found on the host. Each rank multiplies its own fine rows, and sends what they add to the
/// coarse rows of other ranks.
/// Coarse rows and columns share one local numbering, in which this rank's own come first.
struct GalerkinPlan {
  Index columns = 0;             ///< The end of that numbering.
  Ragged<Index> P;               ///< The rank's rows, then those of A's ghost columns.
  std::vector<Index> aggregate;  ///< Of the same rows.
  Ragged<TransposedRows::Entry> R;
  Ragged<Index> AP;
  /// Own rows with all their entries, then this rank's part of others. In the array of its values, a magnitude for
  /// each row follows them, and then what other ranks send.
  Ragged<Index> coarse;
  std::vector<Index> targets;   ///< The values that other ranks add to,
  Ragged<Index> contributions;  ///< and where their parts arrive.

  std::optional<ColumnMap> ghost_rows;     ///< Of P's values, for A P.
  std::optional<ColumnMap> ghost_columns;  ///< Of P's values, for the cycle's restriction.
  std::optional<ColumnMap> ghost_parts;    ///< Of the coarse values.
};

/// Takes the aggregates from `coarse.P`, and gives that level the patterns and sources of its A, P and R. Collective.
GalerkinPlan plan_galerkin(const ScaledLevel& fine, ScaledLevel& coarse);

/// Computes the smoothed prolongation P and the coarse matrix P^T A P on the device. It works in double, so that the
/// null space of A reaches the coarsest level.
class GalerkinProduct {
 public:
  /// `entries_per_row` are those of A.
  GalerkinProduct(Device& device, const GalerkinPlan& plan, double entries_per_row);

  /// `max_eigenvalue` is that of diag(A)^-1 A. `usual_growth` is that of a typical diagonal
  /// since the set-up: the finest level finds it, and the others are given it. Collective.
  void run(const SourcedRows& A, Real max_eigenvalue, std::optional<float>& usual_growth);

  /// The arrays that the sources of the coarse level's matrices refer to.
  View<Real> prolongation() { return P_.value.view(); }
  View<const Real> coarse_values() const { return coarse_.value.view(); }
  View<const Real> magnitudes() const { return coarse_values().from(coarse_.column.size()); }

  /// Runs a kernel that reads the values of P that the restriction needs, from any rank. Collective.
  template <class T>
  void restrict_with(Range slots, const GatherValues<T>& kernel) {
    ghost_columns_.before({P_.value.data()}, slots, kernel);
  }

 private:
  struct Matrix {
    Array<Index> start;
    Array<Index> column;
    Array<Real> value;
    Array<Chunk> chunks;
    ChunkShape shape;

    CompressedRows view() { return {start.view(), column.view(), value.view()}; }
    Range all_chunks() const { return {0, static_cast<Index>(chunks.size()) - 1}; }
  };

  void regroup(const SourcedRows& A, std::optional<float>& usual_growth);
  /// `right` is the pattern of the right factor.
  Matrix upload_product(const Ragged<Index>& pattern, const Ragged<Index>& right, Offset values);
  /// `read` is the traffic of the factors, and `count` the number of terms.
  template <class Left>
  SparseProduct<Left> multiply(const Left& left, Matrix& right, double read, double count, Matrix& result);

  Device* device_;
  Communicator communicator_;
  bool has_run_ = false;
  Index fine_rows_;
  Index coarse_rows_;                         ///< With those that this rank adds to.
  Array<Index> first_aggregate_, aggregate_;  ///< Those of ghost rows never change.
  Array<float> first_diagonal_, growth_;
  Array<Index> place_;
  Array<Real> diagonal_;
  Matrix P_;
  Array<Index> R_start_;
  Array<TransposedRows::Entry> R_entries_;
  std::optional<Matrix> AP_;
  Matrix coarse_;
  Array<Index> targets_, contribution_start_, contributions_;
  Halo<Real> ghost_rows_, ghost_columns_, ghost_parts_;
};

}  // namespace eddyline
