#include "drivers/bench/trilinos/trilinos_peer.hpp"

#include <BelosPseudoBlockCGSolMgr.hpp>
#include <BelosTpetraAdapter.hpp>
#include <algorithm>

#include "core/stopwatch.hpp"
#include "kernels/trilinos/muelu_operator.hpp"
#include "kernels/trilinos/tpetra_matrix.hpp"

namespace eddyline {
namespace {

using Teuchos::rcp;
using Teuchos::RCP;

RCP<TpetraVectors> vector_of(const TpetraMatrix& A, const std::vector<Real>& values) {
  auto vector = rcp(new TpetraVectors(A.getRowMap(), 1));
  std::copy(values.begin(), values.end(), vector->getDataNonConst(0).begin());
  return vector;
}

std::vector<Real> values_of(const TpetraVectors& vector) {
  const auto values = vector.getData(0);
  return {values.begin(), values.end()};
}

}  // namespace

struct TpetraKernels::Operands {
  RCP<TpetraMatrix> A;
  std::vector<RCP<TpetraVectors>> x, y;
};

TpetraKernels::TpetraKernels(int fortran_communicator, const CsrMatrix& matrix, const std::vector<Real>& x,
                             const std::vector<Real>& y, int pairs)
    : operands_(new Operands{to_tpetra(fortran_communicator, matrix, ZeroRows::kept), {}, {}}) {
  for (int pair = 0; pair < pairs; ++pair) {
    operands_->x.push_back(vector_of(*operands_->A, x));
    operands_->y.push_back(vector_of(*operands_->A, y));
  }
}

TpetraKernels::~TpetraKernels() = default;

void TpetraKernels::multiply(int pair) { operands_->A->apply(*operands_->x[pair], *operands_->y[pair]); }

void TpetraKernels::axpy(Real a, int pair) { operands_->y[pair]->update(a, *operands_->x[pair], 1); }

Real TpetraKernels::dot(int pair) const {
  Real sum = 0;
  operands_->x[pair]->dot(*operands_->y[pair], Teuchos::arrayView(&sum, 1));
  return sum;
}

std::vector<Real> TpetraKernels::y(int pair) const { return values_of(*operands_->y[pair]); }

TimedSolve solve_with_trilinos(int fortran_communicator, const LinearSystem& system, const SolverSettings& settings,
                               const std::vector<Real>& b, Real tolerance) {
  const Stopwatch setup;
  const RCP<TpetraMatrix> A = to_tpetra(fortran_communicator, system.matrix, ZeroRows::given_unit_diagonal);
  const RCP<TpetraVectors> x = vector_of(*A, {});
  const auto problem = rcp(new Belos::LinearProblem<Real, TpetraVectors, TpetraOperator>(A, x, vector_of(*A, b)));
  problem->setRightPrec(muelu_operator(A, system, settings));
  TimedSolve result;
  result.seconds_setup = setup.seconds();

  const auto options = Teuchos::parameterList();
  options->set("Convergence Tolerance", tolerance).set("Maximum Iterations", settings.max_iterations);
  const Stopwatch solve;
  problem->setProblem();
  Belos::PseudoBlockCGSolMgr<Real, TpetraVectors, TpetraOperator> cg(problem, options);
  cg.solve();
  result.seconds_solve = solve.seconds();
  result.iterations = cg.getNumIters();
  result.x = values_of(*x);
  return result;
}

}  // namespace eddyline
