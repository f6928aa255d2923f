#include "discretization/sources/sources.hpp"

#include <algorithm>

#include "discretization/sources/drag_kernel.hpp"
#include "discretization/sources/source_kinds.hpp"

namespace eddyline {

std::vector<TableKeys> source_keys() { return keys_of(SourceKinds{}); }
std::vector<SourceFactory> read_sources(const Tables& tables) { return read_all<SourceFactory>(SourceKinds{}, tables); }

template <class T>
Sources<T>::Sources(const SourceContext<T>& context, Operators<T>& operators,
                    const std::vector<SourceFactory>& factories)
    : geometry_(context.geometry), state_(context.state), operators_(operators) {
  for (const SourceFactory& factory : factories) add(factory.make<T>(context));
}

template <class T>
template <class Part>
FieldView<T> Sources<T>::total_of(const Part& part, Field<T>& sum) {
  FieldView<T> total;
  for (const auto& source : sources_) {
    const FieldView<const T> field = part(source->terms());
    if (field.data == nullptr) continue;
    if (total.data == nullptr) {
      total = {const_cast<T*>(field.data), field.stride, field.components};  // Only a balanced force's ghosts are set.
      continue;
    }
    if (sum.components() == 0) sum = {geometry_.device(), geometry_.layout().cells_and_ghosts, field.components};
    for (int i = 0; i < field.components; ++i) {
      launch(geometry_.device(), geometry_.cells().rows(),
             Axpy<T>{{1, total.component(i)}, {1, field.component(i)}, sum.view().component(i)});
    }
    total = sum.view();
  }
  return total;
}

template <class T>
Acceleration<T> Sources<T>::explicit_force() {
  Acceleration<T> force{
      {}, total_of([](const SourceTerms<T>& terms) { return terms.explicit_force.field; }, explicit_sum_)};
  for (const auto& source : sources_) force.uniform += source->terms().explicit_force.uniform;
  return force;
}

template <class T>
void Sources<T>::begin_step() {
  each(&Source<T>::begin_step);
  drag_ = {total_of([](const SourceTerms<T>& terms) { return FieldView<const T>{terms.drag.data}; }, drag_sum_).data};
  const auto is_steady = [](const auto& source) {
    const SourceTerms<T> terms = source->terms();
    return terms.is_steady || terms.balanced_force.data == nullptr;
  };
  if (balanced_in_cells_.components() > 0 && std::ranges::all_of(sources_, is_steady)) return;
  const FieldView<T> force = total_of([](const SourceTerms<T>& terms) { return terms.balanced_force; }, balanced_sum_);
  if (force.data == nullptr) return;
  if (balanced_in_cells_.components() == 0) {
    balanced_in_cells_ = {geometry_.device(), geometry_.layout().cells, force.components};
    // A rank without cells must not take the force as left out.
    balanced_on_faces_ = {geometry_.device(), std::max<Offset>(geometry_.layout().fluxes, 1)};
    if (!ambient_) {
      if (const std::vector<Weight> all = weights(); !all.empty()) ambient_.emplace(geometry_, all);
    }
  }
  if (ambient_) ambient_->set_ghosts(force);
  operators_.balance(force, balanced_on_faces_.view(), balanced_in_cells_.view(),
                     ambient_ ? ForceGhosts::given : ForceGhosts::unset);
}

template <class T>
std::vector<Weight> Sources<T>::weights() const {
  std::vector<Weight> all;
  for (const auto& source : sources_) {
    if (std::optional<Weight> weight = source->weight()) all.push_back(std::move(*weight));
  }
  return has_outflow(geometry_.boundaries().conditions()) ? all : std::vector<Weight>{};
}

template <class T>
void Sources<T>::save(Snapshot& snapshot) const {
  each(&Source<T>::save, snapshot);
  if (ambient_) ambient_->save(snapshot);
}

/// A run that began from an earlier one does not read that again.
template <class T>
void Sources<T>::restore(const Snapshot& snapshot) {
  each(&Source<T>::restore, snapshot);
  const std::vector<Weight> all = weights();
  if (all.empty()) return;
  ambient_.emplace(geometry_, all);
  if (std::ranges::any_of(all, [](const Weight& weight) { return !weight.initial; })) ambient_->restore(snapshot);
}

template <class T>
FieldView<T> Sources<T>::balanced_change() {
  return total_of([](const SourceTerms<T>& terms) { return terms.balanced_change; }, change_sum_);
}

template <class T>
void Sources<T>::apply_drag(Real dt, Real theta, FieldView<T> v) const {
  if (!drag_) return;
  launch(geometry_.device(), geometry_.cells().rows(),
         ImplicitDrag<T>{drag_, T(dt), T(theta), state_.grad_p.view(), balanced_in_cells(), v});
}

template <class T>
Real Sources<T>::largest() const {
  Real sum = 0;
  for (const auto& source : sources_) sum += source->largest();
  return sum;
}

template <class T>
Real Sources<T>::forcing_rate(Real later, Baseline baseline) const {
  Real rate = 0;
  for (const auto& source : sources_) rate = std::max(rate, source->forcing_rate(later, baseline));
  return rate;
}

template class Sources<float>;
template class Sources<double>;

}  // namespace eddyline
