#pragma once

#include <memory>
#include <optional>

#include "kernels/amg/aggregation.hpp"
#include "kernels/amg/galerkin_product.hpp"
#include "kernels/amg/imported_rows.hpp"

namespace eddyline {

/// The step from one level to the next coarser: the smoothed prolongation P, the pattern of R = P^T, and R A P. The
/// owner of an aggregate computes its coarse row, from the rows of A and P that it imports. Every call is collective.
class Coarsening {
 public:
  struct Plan {
    Real threshold;        ///< See `ListNearAggregates`.
    Real max_eigenvalue;   ///< Of diag(A)^-1 A.
    int merged_ranks = 0;  ///< So many give their coarse rows to the first of them; 0 if the rows stay.
    ValueUse values;
    bool is_large = false;  ///< The same on all ranks. If so, `rest` comes before each update.
  };

  /// A must outlive it.
  Coarsening(Device& device, const SellMatrix<Real>& A, Couplings couplings, RowGroups aggregates, const Plan& plan);
  Coarsening(const Coarsening&) = delete;
  Coarsening& operator=(const Coarsening&) = delete;
  ~Coarsening() = default;

  /// For new values of A. `usual_growth` is that of a typical diagonal since the set-up: the finest level finds it, and
  /// the others are given it.
  void update(Real max_eigenvalue, std::optional<float>& usual_growth);
  /// Until then, a large level frees the values of P and of the coarse matrix.
  void rest();

  SellMatrix<Real>& coarse() { return gathered_ ? gathered_->matrix : *product_; }
  /// See `LevelRows`.
  View<const Real> magnitudes() const { return (gathered_ ? gathered_->magnitudes : magnitudes_).view(); }

  /// Of the aggregates, and so of the rows of R. It is that of the coarse rows, unless they have been gathered.
  const Distribution& aggregates() const { return aggregates_; }
  Prolongation prolongation() { return {A_.rows(), own_P(), imported_P_->view()}; }
  const std::shared_ptr<const SellLayout>& layout_of_P() const { return layout_of_P_; }
  const std::shared_ptr<const SellLayout>& layout_of_R() const { return layout_of_R_; }
  View<const Index> lengths_of_R() const { return R_length_.view(); }

 private:
  struct Gathered {
    RowFetcher fetcher;
    SellMatrix<Real> matrix;
    Array<Real> values;
    Array<Real> magnitudes;
  };

  ListedRows<float> own_P() { return {P_start_.view(), P_start_.view().from(1), P_entries_.view()}; }
  template <class Make>
  auto allocate(const Make& make) {
    return collective_allocate(aggregates_.communicator(), make);
  }

  std::vector<GlobalIndex> aggregates_of_ghosts() const;
  void number_ghosts(const std::vector<GlobalIndex>& of_ghosts, const ColumnMap& map);
  void find_prolongation(Couplings couplings, Real threshold);
  void lay_out_prolongation(const ColumnMap& near);
  ColumnMap import_rows(const ColumnMap& near);
  void transpose();
  void find_product(ColumnMap map, Real max_eigenvalue);
  void gather();
  void find_way_back(const ColumnMap& wide);
  void wake();

  void regroup(std::optional<float>& usual_growth);
  void smooth(Real max_eigenvalue);
  GalerkinProduct product_kernel(Index coarse_columns);

  Device& device_;
  const SellMatrix<Real>& A_;
  Range all_;
  int merged_ranks_;
  ValueUse values_;
  bool is_large_;
  Distribution aggregates_;
  Array<Index> aggregate_;  ///< Of each column of A. Those of ghosts never change.
  Array<Index> first_aggregate_;
  Array<float> first_diagonal_, growth_;

  Offsets P_start_;
  Array<RowEntry<float>> P_entries_;
  Offset P_room_ = 0;
  Array<Index> from_cycle_;
  Array<std::int16_t> row_exponent_;
  std::optional<ImportedRows<Real>> imported_A_;   ///< The rows of A's ghosts,
  std::optional<ImportedRows<float>> imported_P_;  ///< and those of P for all columns of both.
  Index fine_columns_ = 0;
  Array<Index> R_length_;
  std::shared_ptr<const SellLayout> layout_of_P_, layout_of_R_;

  std::optional<RowSumPool> pool_;
  std::optional<SellMatrix<Real>> product_;
  Array<Real> magnitudes_;
  std::optional<Gathered> gathered_;
};

}  // namespace eddyline
