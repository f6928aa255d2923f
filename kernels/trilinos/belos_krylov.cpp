#include "kernels/trilinos/belos_krylov.hpp"

#include <BelosBlockGmresSolMgr.hpp>
#include <BelosCGIter.hpp>
#include <BelosLinearProblem.hpp>
#include <Teuchos_oblackholestream.hpp>

#include "kernels/trilinos/belos_vectors.hpp"

namespace eddyline {
namespace {

using Teuchos::rcp;
using Teuchos::RCP;
using KrylovVectors = Belos::MultiVec<Real>;
using KrylovOperator = Belos::Operator<Real>;
using Problem = Belos::LinearProblem<Real, KrylovVectors, KrylovOperator>;

/// The preconditioner goes on the right: on the left, Belos would spend an extra application on the first residual.
RCP<Problem> problem_of(KrylovSpace& space, const KrylovTask& task, std::function<void(Real*, Real*)> precondition) {
  const RCP<KrylovOperator> A = rcp(new BelosOperator([&space](Real* x, Real* y) { space.multiply(x, y); }));
  auto problem = rcp(new Problem(A, BelosVectors::around(space, task.x), BelosVectors::around(space, task.b)));
  problem->setRightPrec(rcp(new BelosOperator(std::move(precondition))));
  problem->setInitResVec(BelosVectors::around(space, task.residual));
  problem->setProblem();
  return problem;
}

/// Passes when the watched residual has met the target or is not a number, or the iterations are spent.
class WatchedTest final : public Belos::StatusTest<Real, KrylovVectors, KrylovOperator> {
 public:
  WatchedTest(const KrylovSpace& space, const KrylovTask& task) : space_(space), task_(task) {}

  Belos::StatusType checkStatus(Belos::Iteration<Real, KrylovVectors, KrylovOperator>* iteration) override {
    status_ =
        space_.watch_is_over() || iteration->getNumIters() >= task_.max_iterations ? Belos::Passed : Belos::Failed;
    return status_;
  }
  Belos::StatusType getStatus() const override { return status_; }
  void reset() override { status_ = Belos::Undefined; }
  void print(std::ostream& out, int /*indent*/) const override { out << "target " << task_.target << '\n'; }

 private:
  const KrylovSpace& space_;
  const KrylovTask& task_;
  Belos::StatusType status_ = Belos::Undefined;
};

}  // namespace

KrylovOutcome belos_cg(KrylovSpace& space, const KrylovTask& task) {
  const auto rule = rcp(new WatchedTest(space, task));
  const RCP<Problem> problem = problem_of(space, task, [&](const Real* r, Real* z) { space.precondition(r, z); });
  problem->setLSIndex({0});

  static const auto printer = rcp(new Belos::OutputManager<Real>());
  Teuchos::ParameterList defaults;
  Belos::CGIter<Real, KrylovVectors, KrylovOperator> cg(problem, printer, rule, Teuchos::null, defaults);

  Belos::CGIterationState<Real, KrylovVectors> first;
  first.R = problem->getInitResVec();
  cg.initializeCG(first);
  space.watch(BelosVectors::column(*cg.getState().R, 0), task.target);
  KrylovOutcome outcome;
  try {
    cg.iterate();
  } catch (const Belos::CGIterateFailure&) {
    outcome.breakdown = cg_breakdown;
  }
  space.end_watch();
  outcome.iterations = cg.getNumIters();
  return outcome;
}

KrylovOutcome belos_gmres(KrylovSpace& space, const KrylovTask& task, int restart_length) {
  int iterations = 0;
  const RCP<Problem> problem = problem_of(space, task, [&](const Real* r, Real* z) {
    ++iterations;
    space.precondition(r, z);
  });
  const auto settings = Teuchos::parameterList();
  settings->set("Flexible Gmres", true);
  settings->set("Num Blocks", static_cast<int>(std::min<GlobalIndex>(restart_length, space.length())));
  settings->set("Maximum Iterations", task.max_iterations);
  settings->set("Maximum Restarts", task.max_iterations);
  settings->set("Convergence Tolerance", task.target / task.residual_norm);
  settings->set("Implicit Residual Scaling", "Norm of Initial Residual");
  settings->set("Explicit Residual Scaling", "Norm of Initial Residual");
  settings->set("Output Stream", RCP<std::ostream>(new Teuchos::oblackholestream));
  try {
    Belos::BlockGmresSolMgr<Real, KrylovVectors, KrylovOperator>(problem, settings).solve();
  } catch (const Belos::BelosError&) {
    return {iterations, "GMRES broke down"};
  }
  return {iterations, {}};
}

}  // namespace eddyline
