#include "kernels/amg/hierarchy_update.hpp"

#include "kernels/krylov/collective_allocate.hpp"
#include "kernels/krylov/dense_inverse.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {

template <class T>
HierarchyUpdate<T>::HierarchyUpdate(Device& device, std::vector<ScaledLevel>& outline, bool invert) : device_(device) {
  const CsrMatrix& finest = outline.front().A;
  first_values_.resize(finest.source.empty() ? 0 : std::ranges::max(finest.source) + 1);
  for (Offset k = 0; k < finest.entries(); ++k) first_values_[finest.source[k]] = finest.value[k];

  for (std::size_t number = 0; number + 1 < outline.size(); ++number) {
    const CsrMatrix& A = outline[number].A;
    const double entries_per_row = static_cast<double>(A.entries()) / std::max(A.rows(), 1);
    collective_allocate(outline[number].rows.communicator(), [&] {
      products_.emplace_back(device, plan_galerkin(outline[number], outline[number + 1]), entries_per_row);
    });
  }
  if (!invert) return;
  ScaledLevel& last = outline.back();
  CsrMatrix inverse = invert_level(last.rows, last.A, pinned_inverse);
  inverse.source = sources_of(inverse);
  coarsest_.emplace(Coarsest{last.A,
                             {device, last.A, last.rows},
                             {device, last.A.source},
                             {device, last.A.entries()},
                             {device, inverse.entries()}});
  last.A = std::move(inverse);
}

template <class T>
void HierarchyUpdate<T>::start(std::span<DeviceLevel<T>> levels) {
  levels_ = levels;
  const Array<Real> values = collective_allocate(levels.front().rows.communicator(), [&] {
    for (DeviceLevel<T>& level : levels) level.scale = Array<T>(device_, level.x.size());
    return Array(device_, std::exchange(first_values_, {}));
  });
  run(values.view());  // This finds the eigenvalues,
  run(values.view());  // and this leaves what any later update with the same values will.
}

template <class T>
void HierarchyUpdate<T>::run(View<const Real> values) {
  const Profile::Scope scope(device_.profile(), "amg_update");
  View<const Real> magnitudes;
  std::optional<float> usual_growth;
  for (std::size_t number = 0; number < levels_.size(); ++number) {
    DeviceLevel<T>& level = levels_[number];
    if (number == products_.size() && coarsest_) {
      renew_inverse(values, magnitudes, level);
    } else if (const Real max_eigenvalue = renew_operator(values, magnitudes, level); number < products_.size()) {
      products_[number].run(level.A.rows_of(values), max_eigenvalue, usual_growth);
      values = products_[number].coarse_values();
      magnitudes = products_[number].magnitudes();
    }
    if (number > 0) renew_transfers(products_[number - 1], level, levels_[number - 1]);
  }
}

template <class T>
Real HierarchyUpdate<T>::renew_operator(View<const Real> values, View<const Real> magnitudes, DeviceLevel<T>& level) {
  const SourcedRows A = level.A.rows_of(values);
  const View<T> S = level.scale.view();
  const auto scale_by = [&](Real factor) {
    const auto bound =
        reduce(device_, level.rows.communicator(), {0, level.A.rows()}, FindScale<T>{A, magnitudes, factor, S});
    level.A.run(S, ScaleOperator<T>{A, S, level.A.values()});
    return bound.maximum(0);
  };
  const Real bound = scale_by(1);
  if (level.max_eigenvalue == 0) return level.max_eigenvalue = estimate_max_eigenvalue(device_, level);

  constexpr Real margin = 1.05;  // Well within that of the smoothers.
  if (bound <= margin * level.max_eigenvalue) return level.max_eigenvalue;
  const Real max_eigenvalue = revise_max_eigenvalue(device_, level);
  if (max_eigenvalue > margin * level.max_eigenvalue) scale_by(max_eigenvalue / level.max_eigenvalue);
  return max_eigenvalue;
}

template <class T>
void HierarchyUpdate<T>::renew_inverse(View<const Real> values, View<const Real> magnitudes, DeviceLevel<T>& level) {
  Coarsest& coarsest = *coarsest_;
  CsrMatrix& A = coarsest.A;
  launch(device_, {0, A.rows()}, FindScale<T>{coarsest.pattern.rows_of(values), magnitudes, 1, level.scale.view()});
  launch(device_, {0, static_cast<Index>(A.entries())},
         GatherValues<Real>{coarsest.sources.view(), values, coarsest.values.view()});
  A.value = coarsest.values.download();
  const std::vector<T> own = level.scale.download(0, A.rows());
  const std::vector<T> S = level.rows.communicator().all_gather_lists(own).values;
  for (Index row = 0; row < A.rows(); ++row) {
    for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) {
      A.value[k] *= Real{own[row]} * S[level.rows.original(A.column_ids[A.column[k]])];
    }
  }
  coarsest.inverse.upload(invert_level(level.rows, A, pinned_inverse).value);
  launch(device_, level.A.slots(), level.A.gather_from(coarsest.inverse.view()));
}

template <class T>
void HierarchyUpdate<T>::renew_transfers(GalerkinProduct& product, DeviceLevel<T>& coarse, DeviceLevel<T>& fine) {
  const View<Real> P = product.prolongation();
  const View<T> S = coarse.scale.view();
  fine.P->run(S, ScaleProlongation<T>{fine.P->rows_of(P), fine.scale.view(), S, fine.P->values(), P});
  product.restrict_with(fine.R->slots(), fine.R->gather_from(P));
}

template class HierarchyUpdate<float>;
template class HierarchyUpdate<double>;

}  // namespace eddyline
