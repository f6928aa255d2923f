#include "discretization/poisson/blocks/variable_preconditioner.hpp"

#include <optional>
#include <utility>

#include "kernels/krylov/stored_operator.hpp"

namespace eddyline::blocks {
namespace {

class VariableAlgebraic final : public VariablePreconditioner {
 public:
  VariableAlgebraic(Device& device, const LeafTopology& topology, const BlockSystem& system, SolverSettings settings)
      : device_(device),
        topology_(topology),
        settings_(std::move(settings)),
        factors_(device, two_point_factors(topology, system)),
        two_point_(device, topology),
        sides_(device, topology) {
    settings_.takes_new_values = true;
  }

  void apply(View<const Real> r, View<Real> z) override { inner_->apply(r, z); }
  std::optional<SingleCycle> single_cycle() override { return inner_->single_cycle(); }

  void update_coefficients(View<const Real> coefficients) override {
    const unsigned faces = topology_.shape().faces();
    launch(device_, {0, topology_.leaf_count() * static_cast<Index>(faces)},
           ScaleFaces<Real>{faces, factors_.view(), coefficients, two_point_.values()});
    if (!inner_) return;
    A_->update(terms_->sum(sides_.gather(two_point_.values())));
    inner_->update();
  }

  void rebuild() override {
    inner_.reset();
    Ragged<MatrixTerm> terms;
    const LinearSystem system = algebraic_system(topology_, two_point_.download(topology_), &terms);
    A_.emplace(device_, topology_.rows().communicator(), system.matrix, settings_);
    inner_ = make_preconditioner(device_, *A_, settings_, system);
    terms_.emplace(device_, terms);
  }

  double algebraic_rows_per_cell() const override { return 1; }

 private:
  Device& device_;
  const LeafTopology& topology_;
  SolverSettings settings_;
  DeviceCoefficients<Real> factors_;
  DeviceCoefficients<Real> two_point_;
  CellSides sides_;
  std::optional<MatrixTerms> terms_;
  std::optional<StoredOperator> A_;
  std::unique_ptr<Preconditioner> inner_;
};

}  // namespace

View<const Real> MatrixTerms::sum(FieldView<const Real> sides) {
  const float per_entry = static_cast<float>(terms_.size()) / static_cast<float>(std::max<Offset>(values_.size(), 1));
  launch(device_, {0, static_cast<Index>(values_.size())},
         SumTerms{start_.view(), terms_.view(), per_entry, sides, values_.view()});
  return values_.view();
}

std::unique_ptr<VariablePreconditioner> make_variable_algebraic(Device& device, const LeafTopology& topology,
                                                                const BlockSystem& system,
                                                                const SolverSettings& settings) {
  return std::make_unique<VariableAlgebraic>(device, topology, system, settings);
}

}  // namespace eddyline::blocks
