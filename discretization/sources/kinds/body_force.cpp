#include "discretization/sources/kinds/body_force.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "discretization/sources/sampled_force.hpp"

namespace eddyline {
namespace {

/// The part that a pressure may oppose is balanced against it, with its value in the middle of the step. The free part
/// is explicit.
template <class T>
class BodyForceSource final : public Source<T> {
  using FreePart = SampledForce::FreePart;

 public:
  BodyForceSource(const SourceContext<T>& context, const VectorFunction& function)
      : cells_(context.geometry.cells()),
        state_(context.state),
        has_inflow_(std::ranges::any_of(context.geometry.boundaries().conditions(), &BoundaryCondition::is_inflow)),
        inverse_width_(cells_.communicator().max(cells_.inverse_width())),
        force_(cells_, function),
        size_(context.geometry.layout().cells_and_ghosts) {}

  SourceTerms<T> terms() override {
    return {.explicit_force = {present_.uniform - force_.opposed_part(present_.uniform),
                               has_explicit_field() ? explicit_.view() : FieldView<T>{}},
            .balanced_force = balanced_.view(),
            .is_steady = !force_.opposed_part_varies_in_time(),
            .balanced_change = has_changed_ ? change_.view() : FieldView<T>{}};
  }

  void set_time(Real time) override {
    if (time_ && (time_ == time || !force_.varies_in_time())) return;
    sizes_ = force_.evaluate(time, present_);
    time_ = time;
    store_explicit();
  }

  void begin_step() override {
    if (!force_.opposed_part_varies_in_time()) return balance_once();
    std::swap(middle_, other_);
    const std::optional<SampledForce::Sizes> earlier =
        std::exchange(middle_sizes_, force_.evaluate(middle_time(), middle_));
    if (balanced_.components() == 0 && is_negligible(*middle_sizes_) && (!earlier || is_negligible(*earlier))) return;
    store(middle_, {}, FreePart::dropped, balanced_);
    has_changed_ = earlier.has_value();
    if (has_changed_) store(middle_, other_, FreePart::dropped, change_);
    has_middle_ = true;
    store_explicit();
  }

  void restore(const Snapshot& /*snapshot*/) override {
    if (force_.opposed_part_varies_in_time()) middle_sizes_ = force_.evaluate(middle_time(), middle_);
  }

  Real largest() const override { return sizes_.whole; }

  /// sqrt(|force| / width), for the largest force and the narrowest cell.
  Real forcing_rate(Real later, Baseline baseline) const override {
    if (!force_.varies_in_time()) return baseline == Baseline::rest ? std::sqrt(largest() * inverse_width_) : 0;
    const ForceSamples rest;
    return std::sqrt(force_.evaluate(later, baseline == Baseline::rest ? rest : present_, other_).whole *
                     inverse_width_);
  }

  /// Without an inflow, a constant force may be what drives the flow from one outflow to another.
  std::optional<Weight> weight() const override {
    if (!has_inflow_ || !force_.is_uniform() || force_.varies_in_time() || is_negligible(sizes_)) return {};
    const Vec3 force = force_.opposed_part(present_.uniform);
    return Weight{-force, [=](const Vec3& /*x*/) { return force; },
                  [=](const BoundaryCondition& /*inflow*/, const Vec3& /*x*/) { return force; }};
  }

 private:
  Real middle_time() const { return state_.clock.time - state_.clock.dt / 2; }

  /// Round-off in the periods alone is not worth a field.
  bool is_negligible(const SampledForce::Sizes& sizes) const {
    return force_.is_uniform() && sizes.opposed <= 1e-9 * sizes.whole;
  }

  /// Whether the stages get the opposed part less its value in the middle, which keeps their order. Adams-Bashforth
  /// would extrapolate that from another step's middle, and is of second order without it.
  bool has_remainder() const { return has_middle_ && !force_.is_uniform() && state_.rate_age == 0; }
  bool has_explicit_field() const { return force_.has_free_field() || has_remainder(); }

  void balance_once() {
    if (std::exchange(middle_sizes_, sizes_)) return;
    if (sizes_.opposed > 0 && !is_negligible(sizes_)) store(present_, {}, FreePart::dropped, balanced_);
    if (!force_.varies_in_time()) present_.field = {};
  }

  void store_explicit() {
    if (has_explicit_field()) store(present_, has_remainder() ? middle_ : present_, FreePart::of_a, explicit_);
  }

  void store(const ForceSamples& a, const ForceSamples& b, FreePart free, Field<T>& field) {
    if (field.components() == 0) field = {cells_.device(), size_, cells_.dimension()};
    force_.store(a, b, free, field.view(), scratch_);
  }

  const Cells& cells_;
  const State<T>& state_;
  bool has_inflow_;
  Real inverse_width_;
  SampledForce force_;
  Index size_;
  std::optional<Real> time_;
  ForceSamples present_;
  ForceSamples middle_;
  mutable ForceSamples other_;  ///< Of the middle of the step before, or of a later time.
  SampledForce::Sizes sizes_;
  std::optional<SampledForce::Sizes> middle_sizes_;
  Field<T> balanced_;
  Field<T> change_;
  Field<T> explicit_;
  Field<T> scratch_;
  bool has_middle_ = false;
  bool has_changed_ = false;
};

}  // namespace

template <class T>
std::unique_ptr<Source<T>> BodyForce::make(const SourceContext<T>& context) const {
  return std::make_unique<BodyForceSource<T>>(context, force);
}

template std::unique_ptr<Source<float>> BodyForce::make(const SourceContext<float>&) const;
template std::unique_ptr<Source<double>> BodyForce::make(const SourceContext<double>&) const;

}  // namespace eddyline
