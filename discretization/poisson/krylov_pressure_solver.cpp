#include "discretization/poisson/krylov_pressure_solver.hpp"

#include <fmt/core.h>

#include <optional>

#include "core/device/launch.hpp"
#include "kernels/krylov/history_kernels.hpp"
#include "kernels/solvers/single_solver.hpp"

namespace eddyline {
namespace {

template <class T>
class KrylovPressureSolver final : public PressureSolver<T> {
 public:
  KrylovPressureSolver(Device& device, std::unique_ptr<LinearSolver> solver, Coefficients coefficients)
      : device_(device), solver_(std::move(solver)), rows_{0, solver_->rows().owned()} {
    if (coefficients == Coefficients::constant) history_.emplace(device, solver_->rows());
    if constexpr (std::is_same_v<T, float>)
      single_.emplace(*solver_, coefficients == Coefficients::constant ? ValueUse::fixed : ValueUse::changing);
  }

  NormWeights norm_weights() const override { return solver_->norm_weights(); }
  std::vector<Real> residual() const override { return solver_->residual().download(); }

  SolveReport solve(View<T> b, Real target, FirstGuess guess, View<T> q) override {
    if constexpr (std::is_same_v<T, float>) {
      return solve_with(*single_, b, target, guess, q);
    } else {
      return solve_with(*solver_, b, target, guess, q);
    }
  }

  void forget_solutions() override {
    if (history_) history_.emplace(device_, solver_->rows());
  }

  void save(Snapshot& snapshot) const override {
    if (!history_) return;
    SavedSolutions contents = history_->save();
    snapshot.numbers["pressure_corrections"] = contents.numbers;
    for (std::size_t i = 0; i < contents.solutions.size(); ++i)
      snapshot.cells[name_of(i)] = std::move(contents.solutions[i]);
  }

  void restore(const Snapshot& snapshot) override {
    if (!history_ || !snapshot.numbers.contains("pressure_corrections")) return forget_solutions();
    SavedSolutions contents{saved_entry(snapshot.numbers, "pressure_corrections", 1 + square(max_basis_size))};
    for (int i = 0; i < std::min<Real>(contents.numbers.front(), max_basis_size); ++i)
      contents.solutions.push_back(saved_entry(snapshot.cells, name_of(i), rows_.size()));
    history_->restore(contents);
  }

 private:
  static std::string name_of(std::size_t solution) { return fmt::format("pressure_correction_{}", solution); }

  template <class Solver>
  SolveReport solve_with(Solver& solver, View<T> b, Real target, FirstGuess guess, View<T> q) {
    if (history_ && guess == FirstGuess::from_earlier_solutions) return solver.solve(b, target, *history_, q);
    launch(device_, rows_, Axpy<T>{{}, {}, q});
    return solver.solve(b, target, q);
  }

  Device& device_;
  std::unique_ptr<LinearSolver> solver_;
  Range rows_;
  std::optional<SolutionHistory<T>> history_;
  std::optional<SingleSolver> single_;  ///< If T is float.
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
