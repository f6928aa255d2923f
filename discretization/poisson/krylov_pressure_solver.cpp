#include "discretization/poisson/krylov_pressure_solver.hpp"

#include <fmt/core.h>

#include <optional>

#include "core/device/launch.hpp"
#include "kernels/krylov/solver_kernels.hpp"

namespace eddyline {
namespace {

template <class T>
class KrylovPressureSolver final : public PressureSolver<T> {
 public:
  KrylovPressureSolver(Device& device, std::unique_ptr<LinearSolver> solver, Coefficients coefficients)
      : device_(device), solver_(std::move(solver)), rows_{0, solver_->rows().owned()} {
    if (coefficients == Coefficients::constant) history_.emplace(device, solver_->rows());
    if (!std::is_same_v<T, Real>) widened_ = {device, solver_->vector_size(), 2};
  }

  NormWeights norm_weights() const override { return solver_->norm_weights(); }
  std::vector<Real> residual() const override { return solver_->residual().download(); }

  SolveReport solve(View<T> b, Real target, FirstGuess guess, View<T> q) override {
    if constexpr (std::is_same_v<T, Real>) {
      return solve_in_double(b, target, guess, q);
    } else {
      const FieldView<Real> wide = widened_.view();
      launch(device_, rows_, Convert<T, Real>{b, wide.component(0)});
      SolveReport report = solve_in_double(wide.component(0), target, guess, wide.component(1));
      launch(device_, rows_, Convert<Real, T>{wide.component(1), q});
      return report;
    }
  }

  void forget_solutions() override {
    if (history_) history_.emplace(device_, solver_->rows());
  }

  void save(Snapshot& snapshot) const override {
    if (!history_) return;
    SolutionHistory::Contents contents = history_->save();
    snapshot.numbers["pressure_corrections"] = contents.numbers;
    for (std::size_t i = 0; i < contents.solutions.size(); ++i)
      snapshot.cells[name_of(i)] = std::move(contents.solutions[i]);
  }

  void restore(const Snapshot& snapshot) override {
    if (!history_ || !snapshot.numbers.contains("pressure_corrections")) return forget_solutions();
    SolutionHistory::Contents contents{
        saved_entry(snapshot.numbers, "pressure_corrections", 1 + square(max_basis_size))};
    for (int i = 0; i < std::min<Real>(contents.numbers.front(), max_basis_size); ++i)
      contents.solutions.push_back(saved_entry(snapshot.cells, name_of(i), rows_.size()));
    history_->restore(contents);
  }

 private:
  static std::string name_of(std::size_t solution) { return fmt::format("pressure_correction_{}", solution); }

  SolveReport solve_in_double(View<Real> b, Real target, FirstGuess guess, View<Real> q) {
    if (history_ && guess == FirstGuess::from_earlier_solutions) return solver_->solve(b, target, *history_, q);
    launch(device_, rows_, Axpy<Real>{{}, {}, q});
    return solver_->solve(b, target, q);
  }

  Device& device_;
  std::unique_ptr<LinearSolver> solver_;
  Range rows_;
  std::optional<SolutionHistory> history_;
  Field<Real> widened_;  ///< b and q, if the flow's are in single precision.
};

}  // namespace

template <class T>
std::unique_ptr<PressureSolver<T>> make_krylov_pressure_solver(Device& device, std::unique_ptr<LinearSolver> solver,
                                                               Coefficients coefficients) {
  return std::make_unique<KrylovPressureSolver<T>>(device, std::move(solver), coefficients);
}

template std::unique_ptr<PressureSolver<float>> make_krylov_pressure_solver(Device&, std::unique_ptr<LinearSolver>,
                                                                            Coefficients);
template std::unique_ptr<PressureSolver<double>> make_krylov_pressure_solver(Device&, std::unique_ptr<LinearSolver>,
                                                                             Coefficients);

}  // namespace eddyline
