#include "kernels/amg/hierarchy.hpp"

#include <fmt/core.h>

#include "kernels/amg/agglomeration.hpp"
#include "kernels/amg/coarsening.hpp"
#include "kernels/krylov/dense_inverse.hpp"

namespace eddyline {
namespace {

constexpr Real usual_strength_threshold = 0.1;
constexpr Real prolongation_threshold = 0.1;
/// The coarsest level is inverted on the host, while a GPU waits: for 400 rows, as long as a solve of 8 million.
constexpr int usual_coarsest_rows = 150;
/// From so many rows on a rank, the time to allocate for an update is small beside the update.
constexpr GlobalIndex large_level = 1'000'000;

/// New values keep the coarse rows and all patterns, and also the smoothers' polynomials and the recorded cycle: a
/// level whose largest eigenvalue has grown is scaled down instead. Every call is collective.
template <class T>
class AggregationHierarchy final : public Hierarchy<T> {
 public:
  AggregationHierarchy(Device& device, SellMatrix<Real>& A, const SolverSettings& settings,
                       const GivenAggregates& given)
      : device_(device),
        finest_(A),
        ranks_(A.layout()->map.communicator()),
        values_(settings.takes_new_values ? ValueUse::changing : ValueUse::fixed) {
    const GlobalIndex coarsest_rows =
        given.coarsest_rows.value_or(settings.aggregation.coarsest_rows.value_or(usual_coarsest_rows));
    const Real threshold = settings.aggregation.strength_threshold.value_or(usual_strength_threshold);
    for (std::size_t number = 0;; ++number) {
      const std::string name = fmt::format("set_up_amg{}", number);
      const Profile::Scope scope(device_.profile(), name);
      Level& level = add_level(number);
      const bool is_given = number < given.levels.size();
      const bool is_small = !is_given && level.rows.total() <= coarsest_rows;
      if (is_small && level.rows.total() <= max_dense_rows) {
        invert(number);
      } else {
        level.max_eigenvalue = estimate_max_eigenvalue(device_, level, scale_operator(number, 1));
      }
      if (number > 0) scale_transfers(number - 1);
      if (number > 1 && values_ == ValueUse::fixed) coarsenings_[number - 2].reset();
      if (is_small) break;
      if (coarsen(number, threshold, is_given ? &given.levels[number] : nullptr)) continue;
      if (level.rows.total() <= max_dense_rows) invert(number);
      break;
    }
    if (values_ == ValueUse::fixed) coarsenings_.clear();
    for (const auto& coarsening : coarsenings_) coarsening->rest();
  }

  void update() override {
    if (values_ == ValueUse::fixed) return Hierarchy<T>::update();
    const Profile::Scope scope(device_.profile(), "amg_update");
    std::optional<float> usual_growth;
    for (std::size_t number = 0; number < levels.size(); ++number) {
      if (number == coarsenings_.size() && this->is_inverted) {
        inverse_.upload(scaled_inverse(number).value);
        levels.back().A.take(inverse_.view());
      } else if (const Real max_eigenvalue = rescale_operator(number); number < coarsenings_.size()) {
        coarsenings_[number]->update(max_eigenvalue, usual_growth);
      }
      if (number > 0) scale_transfers(number - 1);
    }
    for (const auto& coarsening : coarsenings_) coarsening->rest();
  }

 private:
  using Level = DeviceLevel<T>;
  using Hierarchy<T>::levels;

  SellMatrix<Real>& matrix_of(std::size_t number) { return number == 0 ? finest_ : coarsenings_[number - 1]->coarse(); }
  LevelRows unscaled(std::size_t number) {
    return {rows_of(matrix_of(number)), number == 0 ? View<const Real>{} : coarsenings_[number - 1]->magnitudes()};
  }

  Level& add_level(std::size_t number) {
    const std::shared_ptr<const SellLayout>& layout = matrix_of(number).layout();
    const GlobalIndex total = layout->columns.total();
    const Index length = std::max({layout->map.size(), number > 0 ? levels.back().P->columns() : 0,
                                   static_cast<Index>(total <= max_dense_rows ? total : 0)});
    collective_allocate(ranks_, [&] {
      levels.push_back({.name = fmt::format("amg{}", number), .rows = layout->columns, .A = {device_, layout}});
      Level& level = levels.back();
      for (Array<T>* vector : {&level.scale, &level.b, &level.x, &level.r}) *vector = Array<T>(device_, length);
    });
    return levels.back();
  }

  /// Returns false if the rows need no coarser level, or if it would be hardly smaller.
  bool coarsen(std::size_t number, Real threshold, const GivenAggregates::Level* given) {
    Level& level = levels[number];
    const SellMatrix<Real>& A = matrix_of(number);
    Couplings couplings =
        collective_allocate(ranks_, [&] { return Couplings(device_, A, unscaled(number).magnitude); });
    RowGroups aggregates = collective_allocate(ranks_, [&] {
      if (given == nullptr) return aggregate_rows(device_, A, couplings, threshold);
      RowGroups copy{given->count, {device_, A.columns()}};
      copy.of_row.upload(given->of_row);
      return copy;
    });
    const Real coarse_rows = ranks_.sum(aggregates.count);
    // Rows whose strong couplings all lead to other ranks stay alone, until they have come together on fewer.
    const bool is_slow = given == nullptr && 1.5 * coarse_rows > static_cast<Real>(level.rows.total());
    if (coarse_rows == 0 || (is_slow && merged_ranks_ >= ranks_.size())) return false;
    const int merged =
        std::max(ranks_merged(coarse_rows, ranks_.size(), device_.kind()), (is_slow ? 2 : 1) * merged_ranks_);
    const bool gathers = std::exchange(merged_ranks_, merged) < merged;

    const Coarsening::Plan plan{prolongation_threshold, level.max_eigenvalue, gathers ? merged : 0, values_,
                                level.rows.total() > large_level * ranks_.size()};
    Coarsening& coarsening = *coarsenings_.emplace_back(
        std::make_unique<Coarsening>(device_, A, std::move(couplings), std::move(aggregates), plan));
    collective_allocate(ranks_, [&] {
      if (gathers) {
        level.gather.emplace(device_, identity(coarsening.coarse().layout()->columns), coarsening.aggregates());
        level.restricted = {device_, level.gather->columns()};
      }
      level.P.emplace(device_, coarsening.layout_of_P());
      level.R.emplace(device_, coarsening.layout_of_R());
    });
    return true;
  }

  /// Returns a bound on the eigenvalues of diag(A)^-1 A.
  Real scale_operator(std::size_t number, Real factor) {
    Level& level = levels[number];
    const View<T> S = level.scale.view();
    const auto bound = reduce(device_, ranks_, {0, level.A.rows()}, FindScale<T>{unscaled(number), factor, S});
    level.A.run(S, ScaleOperator<T>{unscaled(number), S, level.A.values()});
    return bound.maximum(0);
  }

  /// For new values. Returns the largest eigenvalue of diag(A)^-1 A.
  Real rescale_operator(std::size_t number) {
    constexpr Real margin = 1.05;  // Well within that of the smoothers.
    Level& level = levels[number];
    if (scale_operator(number, 1) <= margin * level.max_eigenvalue) return level.max_eigenvalue;
    const Real max_eigenvalue = revise_max_eigenvalue(device_, level);
    if (max_eigenvalue <= margin * level.max_eigenvalue) return level.max_eigenvalue;
    scale_operator(number, max_eigenvalue / level.max_eigenvalue);
    return max_eigenvalue;
  }

  /// Where rows are gathered, the coarse scale is known only after that, so the gathering applies it.
  void scale_transfers(std::size_t number) {
    Level& fine = levels[number];
    Coarsening& coarsening = *coarsenings_[number];
    const Prolongation P = coarsening.prolongation();
    const View<T> S = fine.scale.view();
    const View<T> coarse = levels[number + 1].scale.view();
    fine.P->run(coarse, ScaleProlongation<T>{P.own, fine.P->view().pattern, S, coarse, fine.P->values()});
    fine.R->run(S, ScaleRestriction<T>{P, fine.R->view(), coarsening.lengths_of_R(), S,
                                       fine.gather ? View<T>{} : coarse, fine.R->values()});
    if (fine.gather) launch(device_, {0, fine.gather->rows()}, Axpy<T>{{1, coarse}, {}, fine.gather->values()});
  }

  void invert(std::size_t number) {
    Level& level = levels[number];
    collective_allocate(ranks_, [&] { coarsest_.emplace(fetcher_of(device_, matrix_of(number))); });
    const CsrMatrix inverse = scaled_inverse(number);
    collective_allocate(ranks_, [&] {
      level.A = SellMatrix<T>(device_, inverse, level.rows, Slicing::sliced, values_);
      if (values_ == ValueUse::changing) inverse_ = {device_, inverse.entries()};
    });
    this->is_inverted = true;
  }

  /// (S A S)^-1, on the host.
  CsrMatrix scaled_inverse(std::size_t number) {
    Level& level = levels[number];
    launch(device_, {0, level.A.rows()}, FindScale<T>{unscaled(number), 1, level.scale.view()});
    CsrMatrix A = download(matrix_of(number), *coarsest_);
    const std::vector<T> own = level.scale.download(0, A.rows());
    const std::vector<T> S = ranks_.all_gather_lists(own).values;
    const auto scale_entries = [&](CsrMatrix& matrix, const auto& factor_of) {
      for (Index row = 0; row < matrix.rows(); ++row) {
        for (Offset k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k) {
          const Real both = Real{own[row]} * S[level.rows.original(matrix.column_ids[matrix.column[k]])];
          matrix.value[k] *= both > 0 ? factor_of(both) : 0;
        }
      }
    };
    scale_entries(A, [](Real /*both*/) { return 1.0; });
    CsrMatrix inverse = invert_level(level.rows, A, pinned_inverse);
    scale_entries(inverse, [](Real both) { return 1 / both; });
    return inverse;
  }

  Device& device_;
  SellMatrix<Real>& finest_;
  Communicator ranks_;
  ValueUse values_;
  int merged_ranks_ = 1;  ///< Of the coarsest level so far.
  std::vector<std::unique_ptr<Coarsening>> coarsenings_;
  std::optional<RowFetcher> coarsest_;
  Array<Real> inverse_;
};

}  // namespace

template <class T>
std::unique_ptr<Hierarchy<T>> aggregate_hierarchy(Device& device, SellMatrix<Real>& A, const SolverSettings& settings,
                                                  const GivenAggregates& given) {
  return std::make_unique<AggregationHierarchy<T>>(device, A, settings, given);
}

template std::unique_ptr<Hierarchy<float>> aggregate_hierarchy(Device&, SellMatrix<Real>&, const SolverSettings&,
                                                               const GivenAggregates&);
template std::unique_ptr<Hierarchy<double>> aggregate_hierarchy(Device&, SellMatrix<Real>&, const SolverSettings&,
                                                                const GivenAggregates&);

}  // namespace eddyline
